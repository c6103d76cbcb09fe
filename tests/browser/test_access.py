"""Other pages and other browsers get nothing of the user's."""

from contextlib import ExitStack
from http.client import HTTPConnection
from subprocess import PIPE

import pytest
from playwright.sync_api import expect

from benchmarks.simulated import shifted_classes
from tests.browser.serving import serve
from tests.studies import as_csv


@pytest.mark.parametrize(("port", "status"), [(None, 101), (1, 403)])
def test_only_the_dashboards_own_origin_may_connect(server, port, status):
    host = server.removeprefix("http://")
    headers = {
        "Origin": f"http://127.0.0.1:{port}" if port else server,
        "Connection": "Upgrade",
        "Upgrade": "websocket",
        "Sec-WebSocket-Version": "13",
        "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
    }
    connection = HTTPConnection(host)
    connection.request("GET", "/_stcore/stream", headers=headers)
    with connection.getresponse() as response:
        assert response.status == status
    connection.close()


@pytest.mark.slow
def test_two_servers_keys_do_not_cancel_each_other(chromium, tmp_path):
    (file := tmp_path / "theirs.csv").write_bytes(as_csv(shifted_classes([10, 10], 5, shift=2)))
    with ExitStack() as stack:
        servers = [stack.enter_context(serve(stdout=PIPE)) for _ in range(2)]
        owner, colleague = (stack.enter_context(chromium.new_context()).new_page() for _ in "12")
        addresses = []
        for url, process in servers:
            colleague.goto(f"{url}/data")
            colleague.locator("input[type=file]").first.set_input_files(file)
            expect(colleague.get_by_role("button", name="Find the panel")).to_be_enabled()
            printed = next(line for line in process.stdout if b"?key=" in line)
            with_key = printed.decode().split()[-1]
            owner.goto(with_key)
            addresses.append(with_key.partition("?")[0])
        for address in addresses:
            owner.goto(address)
            expect(owner.get_by_text("theirs.csv").first).to_be_attached()
