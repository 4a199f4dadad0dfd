"""Only the page itself may talk to the server."""

import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# Any port will do, since an SSH tunnel may change it.
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost)(:[0-9]+)?")
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob: data:; "
    "media-src 'self' blob:; frame-ancestors 'none'; form-action 'none'; base-uri 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


class Guard:
    """Refuses what a web site could make a browser send: another Host, Origin or fetching site."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = PlainTextResponse("Only Stenella's own page may ask for this.", 403)
        await (self._app if _is_ours(scope) else refusal)(scope, receive, send_guarded)


def _is_ours(scope: Scope) -> bool:
    headers = Headers(scope=scope)
    host = headers.get("host", "")
    own = f"http://{host}"
    # A link elsewhere, as in a notebook, may open the page. It holds no data until it asks.
    from_here = scope["path"] == "/" or headers.get("sec-fetch-site") in (
        None,
        "none",
        "same-origin",
    )
    return bool(_LOOPBACK.fullmatch(host)) and headers.get("origin", own) == own and from_here
