"""Running a benchmark's function on the first release, which is taken from this clone's history."""

import json
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

COMMIT = "8606fad"
ROOT = Path(__file__).parents[1]


def unpack_first_release(folder: str | Path) -> None:
    archive = Path(folder, "release.tar")
    subprocess.run(["git", "archive", "-o", archive, COMMIT, "efs"], cwd=ROOT, check=True)
    shutil.unpack_archive(archive, folder)


def on_first_release(module: str, function: str):
    """Its result, which must be plain JSON. The module may use only what that release had."""
    with TemporaryDirectory() as folder:
        unpack_first_release(folder)
        script = (
            f"import json, sys; sys.path.append({str(ROOT)!r}); import efs, {module} as module; "
            f"assert efs.__version__ == '1.0.0'; print(json.dumps(module.{function}()))"
        )
        return json.loads(subprocess.check_output([sys.executable, "-c", script], cwd=folder))
