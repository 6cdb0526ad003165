"""`serve`, `worker` and `mcp`."""

import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, redirect_stdout, suppress
from typing import TYPE_CHECKING, Annotated

import typer

from xuanpin.cli.app import app
from xuanpin.cli.terminal import Terminal, terminal
from xuanpin_contracts.base import remark
from xuanpin_contracts.errors import BadInput

if TYPE_CHECKING:
    from xuanpin.infra.context import AppContext

GRACE_SECONDS = 4
"""What requests, and then jobs, get to end in. A job that is cut off is done again."""


@app.command()
def serve(
    host: Annotated[str, typer.Option(metavar="ADDRESS")] = "127.0.0.1",
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535)] = 8000,
    open_browser: Annotated[bool, typer.Option("--open")] = False,
) -> None:
    with terminal() as term, _until_stopped(term) as ctx:
        import uvicorn

        from xuanpin.infra.keys import api_key
        from xuanpin.server import create_app

        with _listen(host, port) as listener, _working(ctx, api_key(ctx)):
            config = uvicorn.Config(create_app(ctx), log_config=None, timeout_graceful_shutdown=GRACE_SECONDS)
            _announce(term, ctx, listener, open_browser)
            uvicorn.Server(config).run([listener])


@app.command()
def worker() -> None:
    with terminal() as term, _until_stopped(term) as ctx, _working(ctx):
        term.say("cli.working")
        while True:
            time.sleep(3600)


@app.command()
def mcp(writable: Annotated[bool, typer.Option("--write")] = False) -> None:
    protocol = sys.stdout
    with terminal() as term:
        from xuanpin.mcp.server import create_server

        server = create_server(term.ctx, writable=writable)
        with redirect_stdout(protocol):
            server.run("stdio")


@contextmanager
def _until_stopped(term: Terminal) -> Iterator["AppContext"]:
    """Not `term.ctx`, whose parting try at the alerts would be cut off and leave their channels marked as busy."""
    from xuanpin.infra.context import AppContext
    from xuanpin.infra.standby import on_standby

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with closing(AppContext(term.settings)) as ctx, suppress(KeyboardInterrupt):
        if on_standby(ctx):
            term.warn(remark("standby.notice"))
        if mistake := ctx.terms_despite_mistakes().mistake:  # It starts all the same, or no stop could be told.
            term.warn(mistake)
        yield ctx


@contextmanager
def _working(ctx: "AppContext", *secrets: str) -> Iterator[None]:
    from xuanpin.infra.logs import start_logging
    from xuanpin.infra.telemetry import exporting_spans
    from xuanpin.worker.process import working

    start_logging(ctx.settings, *secrets)
    # A request or a crisis waits this long for the interpreter after each query, while reports are being made.
    sys.setswitchinterval(0.001)
    with exporting_spans(ctx.settings), working(ctx):
        try:
            yield
        except KeyboardInterrupt:
            # Nothing can stop a thread, and Python would wait for one that is in a slow call.
            deadline = threading.Timer(GRACE_SECONDS, os._exit, [0])
            deadline.daemon = True
            deadline.start()
            raise


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise BadInput("cli.cannot_listen", host=host, port=port, cause=cause) from None
    # Connections inherit it. Without it a reply's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _announce(term: Terminal, ctx: "AppContext", listener: socket.socket, open_browser: bool) -> None:
    import ipaddress
    import webbrowser

    from xuanpin.infra.keys import key_path
    from xuanpin.web.sign_in import opening_url

    host, port = listener.getsockname()[:2]
    reached_at = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    url = f"http://[{reached_at}]:{port}" if ":" in host else f"http://{reached_at}:{port}"
    place = "XUANPIN_API_KEY" if term.settings.api_key else key_path(ctx)
    term.say("cli.serving", url=url)
    term.say("cli.key_place", place=place)
    if not ipaddress.ip_address(host).is_loopback:
        term.warn(remark("cli.open_to_network"))
    if open_browser:
        threading.Thread(target=webbrowser.open, args=[opening_url(ctx, url)], daemon=True).start()
