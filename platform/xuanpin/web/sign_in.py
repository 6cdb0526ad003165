"""Signing in with a key, and out again."""

import re

from starlette.responses import Response

from xuanpin.infra import sessions
from xuanpin.infra.context import AppContext
from xuanpin.infra.keys import OWNERS_KEY
from xuanpin.web.routing import Pages, check_key, open_session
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
        open_session(visit, OWNERS_KEY)
    if visit.key:
        return redirect(_destination(visit))
    if token:
        visit.refused = BadInput("web.error.link_used")
    return _form(visit)


def _form(visit: Visit) -> Response:
    return visit.show("sign_in", action=visit.link(), waiting=None)


@pages.post("/sign-in", back=_form)
def sign_in(visit: Visit) -> Response:
    open_session(visit, check_key(visit, visit.typed("key")))
    return redirect(_destination(visit))


@pages.post("/sign-out")
def sign_out(visit: Visit) -> Response:
    sessions.use_up(visit.ctx, "session", visit.request.cookies.get(SESSION_COOKIE, ""))
    response = redirect("/sign-in")
    response.delete_cookie(SESSION_COOKIE)
    return response


def _destination(visit: Visit) -> str:
    return visit.query("next") if _OUR_OWN_ADDRESS.fullmatch(visit.query("next")) else "/"
