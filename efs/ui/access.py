"""Who may use the server, and whose kept work they see."""

import secrets
from urllib.parse import urlsplit

import streamlit as st
from starlette.datastructures import Headers
from starlette.middleware.base import RequestResponseEndpoint
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from efs.ui.shell import environment
from efs.ui.shell.workspace import COOKIE, new_id

KEY = secrets.token_urlsafe(24)  # printed at the start; it shows all the work that is kept
_COOKIE_SECONDS = 400 * 86400  # where work is kept, it outlasts the browser as long as it may


def has_key() -> bool:
    name = _key_cookie(st.context.headers.get("host", ""))
    return environment.is_private() and _is_key(st.context.cookies.get(name))


def _key_cookie(host: str) -> str:
    """A browser shares its cookies between ports, so each server's key needs its own name."""
    return f"efs_key_{urlsplit(f'//{host}').port or ''}"


def _is_key(given: object) -> bool:
    return isinstance(given, str) and secrets.compare_digest(given.encode(), KEY.encode())


async def name_the_browser(request: Request, call_next: RequestResponseEndpoint) -> Response:
    secure = request.url.scheme == "https"
    response: Response
    if _is_key(request.query_params.get("key")):  # out of the address, which may be shared
        response = RedirectResponse(request.url.remove_query_params("key"))
        response.set_cookie(_key_cookie(request.url.netloc), KEY, httponly=True, secure=secure)
        return response
    response = await call_next(request)
    # Only with the page itself: a proxy may cache scripts, and hand their headers to other users.
    if COOKIE not in request.cookies and "text/html" in request.headers.get("accept", ""):
        age = _COOKIE_SECONDS if environment.keep_bytes() else None
        response.set_cookie(COOKIE, new_id(), age, httponly=True, secure=secure)
        response.headers["Cache-Control"] = "no-store"
    return response


class SameOrigin:
    """Browsers send cookies to every port of a host, and Streamlit trusts all of localhost."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or _is_own(Headers(scope=scope)):
            await self._app(scope, receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            await PlainTextResponse("This comes from another site.", 403)(scope, receive, send)


def _is_own(headers: Headers) -> bool:
    origin = headers.get("origin")
    if origin is None or origin in st.get_option("server.corsAllowedOrigins"):
        return True
    return urlsplit(origin).netloc in (headers.get("host"), headers.get("x-forwarded-host"))
