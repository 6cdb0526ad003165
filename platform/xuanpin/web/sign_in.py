"""Signing in with the key, and out again."""

import re

from starlette.responses import Response

from xuanpin.infra import sessions as sessions
from xuanpin.infra.context import AppContext
from xuanpin.web.routing import Pages, set_cookie
from xuanpin.web.visit import SESSION_COOKIE, Visit, redirect, url
from xuanpin_contracts.errors import BadInput

pages = Pages(public=True)

# Browsers drop tabs and read a backslash as a slash, and two slashes would name another site.
_OUR_OWN_ADDRESS = re.compile(r"/(?!/)[A-Za-z0-9/%._~?&=+-]*")


def opening_url(ctx: AppContext, base_url: str) -> str:
    """An address that signs in the first browser to open it, within two minutes."""
    return base_url + url("/sign-in", token=sessions.issue(ctx, "opening"))


@pages.get("/sign-in")
def sign_in_page(visit: Visit) -> Response:
    token = visit.query("token")
    if sessions.use_up(visit.ctx, "opening", token):
        return _let_in(visit)
    if visit.signed_in:
        return redirect(_destination(visit))
    spent = BadInput("web.error.link_used")
    return visit.show("sign_in", refused=spent if token else None)


@pages.post("/sign-in")
def sign_in(visit: Visit) -> Response:
    if sessions.is_the_key(visit.ctx, visit.typed("key")):
        return _let_in(visit)
    return visit.show("sign_in", refused=BadInput("web.error.wrong_key"))


@pages.post("/sign-out")
def sign_out(visit: Visit) -> Response:
    sessions.use_up(visit.ctx, "session", visit.request.cookies.get(SESSION_COOKIE, ""))
    response = redirect("/sign-in")
    response.delete_cookie(SESSION_COOKIE)
    return response


def _let_in(visit: Visit) -> Response:
    response = redirect(_destination(visit))
    set_cookie(visit, response, SESSION_COOKIE, sessions.issue(visit.ctx, "session"), sessions.LIFETIMES["session"])
    return response


def _destination(visit: Visit) -> str:
    return visit.query("next") if _OUR_OWN_ADDRESS.fullmatch(visit.query("next")) else "/"
