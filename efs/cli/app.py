"""Start the dashboard. Further flags, such as --server.port 8600, are passed on to Streamlit."""

import argparse
import os
import runpy
import sys
import webbrowser
from importlib import import_module


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "efs app [STREAMLIT FLAGS]"


def main(args: argparse.Namespace) -> None:
    # This also refuses a bad setting before the server starts.
    instance = import_module("efs.ui.shell.instance")

    if not args.passed_on and "STREAMLIT_SERVER_PORT" not in os.environ:
        if not instance.claim():
            _open_running(instance.address())
            return
        if (port := instance.free_port()) != instance.USUAL_PORT:
            args.passed_on = [f"--server.port={port}"]

    from efs.data.examples import APP_ROOT  # only now, so that a second start is quick

    sys.argv = ["streamlit", "run", str(APP_ROOT / "app.py"), *args.passed_on]
    runpy.run_module("streamlit", run_name="__main__")


def _open_running(url: str) -> None:
    if not url:
        print("MLP-EFS is already starting, and will open in your browser.")
        return
    print(f"MLP-EFS is already running at {url}", flush=True)
    webbrowser.open(url)
