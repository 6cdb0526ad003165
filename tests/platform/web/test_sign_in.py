import re
from datetime import timedelta

import pytest
from starlette.routing import Route

from shops import CUP, give
from xuanpin.infra import sessions as sessions
from xuanpin.infra.keys import api_key, key_path
from xuanpin.products.service import get_product, product_ids
from xuanpin.web.sign_in import opening_url
from xuanpin.web.visit import SESSION_COOKIE


def addresses(browser, method):
    routes = [route for route in browser.app.routes if type(route) is Route and method in route.methods]
    found = [
        re.sub("{.*?}", "CUP-1", re.sub(r"{\w+:int}", "1", route.path))
        for route in routes
        if not route.path.startswith("/static/")
    ]
    assert len(found) > 10
    return found


def is_signed_in(browser):
    return browser.get("/data").url.path == "/data"


def test_every_page_and_form_asks_a_stranger_to_sign_in(shop, stranger):
    give(shop, "sheet.csv", [CUP])
    for method in ("GET", "POST"):
        for address in addresses(stranger, method):
            assert 'type="password"' in stranger.request(method, address, data={"on": "1"}).text, address
    assert not get_product(shop, "CUP-1").archived


def test_only_the_key_signs_in_and_the_cookie_does_not_hold_it(each_database, shop, stranger):
    key = api_key(shop)
    for wrong in ("", key[:-1], key + "x", "密钥"):
        assert stranger.post("/sign-in", data={"key": wrong}).status_code == 400
    assert not is_signed_in(stranger)
    cookie = stranger.post("/sign-in", data={"key": key}, follow_redirects=False).headers["set-cookie"]
    assert is_signed_in(stranger)
    assert key not in cookie
    assert all(flag in cookie for flag in ("HttpOnly", "SameSite=lax", "Max-Age=1209600"))
    assert stranger.get("/v1/reports/latest").status_code == 401


def test_the_cookie_is_secure_when_the_browser_came_by_https(shop, stranger):
    sent = {"data": {"key": api_key(shop)}, "headers": {"Origin": "https://testserver"}}
    assert "Secure" in stranger.post("/sign-in", follow_redirects=False, **sent).headers["set-cookie"]


def test_a_copy_of_the_cookie_is_worthless_after_signing_out(seller):
    copy = seller.cookies[SESSION_COOKIE]
    seller.post("/sign-out")
    seller.cookies.set(SESSION_COOKIE, copy)
    assert not is_signed_in(seller)


def test_a_new_key_signs_everyone_out(shop, seller):
    key_path(shop).unlink()
    assert not is_signed_in(seller)


def test_an_expired_altered_or_misused_pass_is_refused(shop, stranger, monkeypatch):
    good, opening = sessions.issue(shop, "session"), sessions.issue(shop, "opening")
    monkeypatch.setitem(sessions.LIFETIMES, "session", timedelta(seconds=-1))
    for cookie in (sessions.issue(shop, "session"), good[:-1] + "x", good.partition(".")[0], opening):
        stranger.cookies.set(SESSION_COOKIE, cookie)
        assert not is_signed_in(stranger)
    stranger.cookies.set(SESSION_COOKIE, good)
    assert is_signed_in(stranger)


def test_the_opening_address_works_once_and_does_not_hold_the_key(each_database, shop, stranger):
    address = opening_url(shop, "http://testserver")
    assert api_key(shop) not in address
    assert stranger.get(address).url.path == "/"
    stranger.cookies.clear()
    assert stranger.get(address).status_code == 400
    assert not is_signed_in(stranger)


def test_signing_in_leads_back_to_the_page_that_was_asked_for(shop, stranger):
    asked = stranger.get("/notes/a%2Fb%20%E6%9D%AF?kind=negative")
    back = stranger.post(asked.url, data={"key": api_key(shop)}, follow_redirects=False)
    assert back.headers["location"] == "/notes/a%2Fb%20%E6%9D%AF?kind=negative"


def test_signing_in_never_leads_to_another_site(seller):
    for elsewhere in ("//other.invalid", "https://other.invalid", "/\\other.invalid", "/\t/other.invalid", "x:y"):
        answer = seller.get("/sign-in", params={"next": elsewhere}, follow_redirects=False)
        assert answer.headers["location"] == "/"


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://other.invalid"},
        {"Origin": "http://testserver:8001"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {},
    ],
)
def test_no_form_takes_a_post_from_another_site(shop, seller, headers):
    del seller.headers["Origin"]
    upload = {"files": ("sheet.csv", b"sku,cost\nCUP-1,10\n")}
    for address in addresses(seller, "POST"):
        answer = seller.post(address, data={"key": api_key(shop)}, files=upload, headers=headers)
        assert (answer.status_code, answer.headers.get("set-cookie")) == (403, None), address
    assert product_ids(shop) == []
