"""Start the dashboard. Further flags, such as --server.port 8600, are passed on to Streamlit."""

import argparse
import runpy
import sys
from importlib import import_module


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "efs app [STREAMLIT FLAGS]"


def main(args: argparse.Namespace) -> None:
    from efs.data.examples import APP_ROOT

    import_module("efs.ui.shell.environment")  # refuses a bad setting before the server starts
    sys.argv = ["streamlit", "run", str(APP_ROOT / "app.py"), *args.passed_on]
    runpy.run_module("streamlit", run_name="__main__")
