import os
import subprocess
import sys
import tomllib

from efs.data.examples import APP_ROOT
from efs.data.reading.limits import MAX_BYTES


def test_the_upload_cap_is_the_readers_limit():
    config = tomllib.loads((APP_ROOT / ".streamlit" / "config.toml").read_text(encoding="utf-8"))
    assert config["server"]["maxUploadSize"] * 1e6 == MAX_BYTES


def test_a_bad_server_setting_stops_the_start_with_its_name():
    command = [sys.executable, "-m", "efs", "app"]
    environment = os.environ | {"EFS_WORKERS": "many"}
    ran = subprocess.run(
        command, env=environment, capture_output=True, encoding="utf-8", timeout=60
    )
    assert ran.returncode == 2
    assert ran.stderr.startswith("efs: EFS_WORKERS must be a number")
