"""A real server and a real browser, for tests and benchmarks."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from tempfile import TemporaryDirectory
from urllib.request import ProxyHandler, build_opener

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)


@contextmanager
def serve(*flags, module="efs", stdout=None, **environment):
    """`efs app` on a free loopback port. Gives its address and its process."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [
        sys.executable,
        "-m",
        module,
        "app",
        f"--server.port={port}",
        "--server.headless=true",
    ]
    folder = TemporaryDirectory()  # never the user's own
    environment = os.environ | {"EFS_DATA_DIR": folder.name} | environment
    process = subprocess.Popen([*command, *flags], env=environment, stdout=stdout)
    url = f"http://127.0.0.1:{port}"
    try:
        _wait_for(url, process)
        yield url, process
    finally:
        process.kill()
        process.communicate()
        folder.cleanup()


def _wait_for(url, process):
    direct = build_opener(ProxyHandler({}))
    for _ in range(900):
        assert process.poll() is None, "the server stopped"
        try:
            direct.open(f"{url}/_stcore/health", timeout=60).close()
            return
        except OSError:
            time.sleep(0.1)
    raise TimeoutError("the server did not start")
