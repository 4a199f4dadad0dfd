"""Serving the review page to this computer alone."""

import socket
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import uvicorn

from stenella.errors import StenellaError
from stenella.web.routes import make_app
from stenella.web.state import ServerState

_HOST = "127.0.0.1"


@contextmanager
def serving(folder: Path, *, port: int = 0, reviewer: str = "") -> Iterator[str]:
    """Yield the page's address. Port 0 is any free one.

    The server has a thread of its own, so that this also works in a notebook's event loop.
    """
    with closing(_listen(port)) as listener, closing(ServerState(folder, reviewer)) as state:
        config = uvicorn.Config(
            make_app(state),
            log_config=None,
            access_log=False,
            lifespan="off",
            ws="none",
            proxy_headers=False,
            timeout_graceful_shutdown=5,
        )
        server, address = uvicorn.Server(config), f"http://{_HOST}:{listener.getsockname()[1]}/"
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield address
        finally:
            server.should_exit = True
            thread.join()


def _listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server((_HOST, port))
    except (OSError, OverflowError) as error:
        raise StenellaError(
            f"Port {port} cannot be used; choose another, or leave out `port` for any free one"
        ) from error
    # Connections inherit this. Without it, each small answer waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
