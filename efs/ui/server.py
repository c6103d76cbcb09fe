"""What the dashboard adds to Streamlit's server: a cookie, plotly.js and housekeeping."""

import asyncio
import gc
import gzip
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache
from importlib.resources import files
from threading import Thread

import pyarrow as pa
import streamlit as st
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from streamlit import net_util

from efs.ui.access import KEY, SameOrigin, name_the_browser
from efs.ui.keeping import recent
from efs.ui.shell import environment, instance, warmup
from efs.ui.shell.workspace import WORKSPACES
from efs.ui.widgets.chart import PLOTLY_PATH

_SWEEP_SECONDS = 10


MIDDLEWARE = [Middleware(SameOrigin), Middleware(BaseHTTPMiddleware, dispatch=name_the_browser)]


@cache
def _packed_plotly() -> bytes:
    return gzip.compress((files("plotly") / "package_data" / "plotly.min.js").read_bytes(), 4)


def _send_plotly(request: Request) -> Response:
    headers = {"Content-Encoding": "gzip", "Cache-Control": "max-age=31536000, immutable"}
    return Response(_packed_plotly(), headers=headers, media_type="text/javascript")


def _base_path() -> str:
    return f"/{st.get_option('server.baseUrlPath').strip('/')}".rstrip("/")


def routes() -> list[Route]:
    return [Route(f"{_base_path()}/{PLOTLY_PATH}", _send_plotly)]


async def _sweep() -> None:
    while True:
        await asyncio.sleep(_SWEEP_SECONDS)
        WORKSPACES.expire()
        gc.collect()
        pa.default_memory_pool().release_unused()


@asynccontextmanager
async def lifespan(app: st.App) -> AsyncIterator[None]:
    # Streamlit would ask an outside site for this machine's address whenever a page of another
    # origin tried to connect, and has no setting against it.
    net_util.get_external_ip = cache(lambda: None)
    recent.open_store()
    warmup.start()
    host = st.get_option("browser.serverAddress")
    url = f"http://{host}:{st.get_option('server.port')}{_base_path()}"
    instance.announce(url)
    print(f"\n  MLP-EFS is running at {url}", flush=True)
    if recent.STORE and environment.is_private():
        print(f"\n  To see all the work kept on this computer: {url}/?key={KEY}", flush=True)
    if not st.get_option("server.headless"):  # without the key: other accounts can list commands
        Thread(target=webbrowser.open, args=(url,), daemon=True).start()
    sweeper = asyncio.create_task(_sweep())
    yield
    sweeper.cancel()
    WORKSPACES.close_all()
