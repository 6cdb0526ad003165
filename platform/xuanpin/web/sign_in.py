"""Signing in with the key, and out again."""

import re

from starlette.responses import Response

from xuanpin.shop import Shop
from xuanpin.web import passes
from xuanpin.web.routing import Pages, set_cookie
from xuanpin.web.visit import SESSION_COOKIE, Visit, redirect, url
from xuanpin_contracts.errors import BadInput

pages = Pages(public=True)

# Browsers drop tabs and read a backslash as a slash, and two slashes would name another site.
_OUR_OWN_ADDRESS = re.compile(r"/(?!/)[A-Za-z0-9/%._~?&=+-]*")


def opening_url(shop: Shop, base_url: str) -> str:
    """An address that signs in the first browser to open it, within two minutes."""
    return base_url + url("/sign-in", token=passes.issue(shop, "opening"))


@pages.get("/sign-in")
def sign_in_page(visit: Visit) -> Response:
    token = visit.query("token")
    if passes.use_up(visit.shop, "opening", token):
        return _let_in(visit)
    if visit.signed_in:
        return redirect(_destination(visit))
    spent = BadInput("web.error.link_used")
    return visit.show("sign_in", refused=spent if token else None)


@pages.post("/sign-in")
def sign_in(visit: Visit) -> Response:
    if passes.is_the_key(visit.shop, visit.typed("key")):
        return _let_in(visit)
    return visit.show("sign_in", refused=BadInput("web.error.wrong_key"))


@pages.post("/sign-out")
def sign_out(visit: Visit) -> Response:
    passes.use_up(visit.shop, "session", visit.request.cookies.get(SESSION_COOKIE, ""))
    response = redirect("/sign-in")
    response.delete_cookie(SESSION_COOKIE)
    return response


def _let_in(visit: Visit) -> Response:
    response = redirect(_destination(visit))
    set_cookie(visit, response, SESSION_COOKIE, passes.issue(visit.shop, "session"), passes.LIFETIMES["session"])
    return response


def _destination(visit: Visit) -> str:
    return visit.query("next") if _OUR_OWN_ADDRESS.fullmatch(visit.query("next")) else "/"
