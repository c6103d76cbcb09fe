"""Other pages and other browsers get nothing of the user's."""

from http.client import HTTPConnection

import pytest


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
