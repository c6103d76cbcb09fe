"""A second `efs app`, and a port that is taken."""

import os
import socket
import subprocess
import sys

import pytest

from efs.ui.shell.instance import free_port

FIRST = """
from efs.ui.shell import instance
print(instance.claim(), flush=True)
instance.announce("http://localhost:8512")
print("announced", flush=True)
input()
"""
SECOND = """
import runpy, webbrowser, efs.cli
webbrowser.open = lambda url: print("opened", url)
runpy.run_module = lambda *_, **__: print("served")
efs.cli.main(["app"])
"""


@pytest.mark.slow
def test_a_second_start_opens_the_first_unless_that_was_killed(tmp_path):
    how = {"env": os.environ | {"EFS_DATA_DIR": str(tmp_path)}, "text": True}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}

    def start_again():
        return subprocess.check_output([sys.executable, "-c", SECOND], **how).splitlines()[-1]

    with subprocess.Popen([sys.executable, "-c", FIRST], **how, **pipes) as first:
        assert [first.stdout.readline(), first.stdout.readline()] == ["True\n", "announced\n"]
        assert start_again() == "opened http://localhost:8512"
        first.kill()
    assert start_again() == "served"


@pytest.mark.parametrize("host", ["127.0.0.1", "::1"])
def test_a_port_is_passed_over_if_localhost_may_lead_to_another_program(host):
    try:
        other = socket.create_server(
            (host, 0), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError:
        pytest.skip("this machine has no IPv6")
    with other:
        port = other.getsockname()[1]
        assert free_port(port) != port
    assert free_port(port) == port
