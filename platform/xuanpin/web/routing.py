"""What every page passes through: the guards before it, and the headers after it.

A page is a plain function of a `Visit`, run in a thread. No body is read until the guards have passed, but for a small
form, which waits in the sign-in page.
"""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from typing import Any
from urllib.parse import urlsplit

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from xuanpin.infra import sessions
from xuanpin.infra.actor import acting_as
from xuanpin.infra.failures import explain, http_status
from xuanpin.infra.keys import Key, Need
from xuanpin.infra.standby import on_standby
from xuanpin.locales.words import LANGUAGES
from xuanpin.web.visit import LANGUAGE_COOKIE, SESSION_COOKIE, Visit, redirect, url
from xuanpin_contracts.errors import BadInput, TooManyGuesses

MAX_UPLOADS = 200
MAX_WAITING_FORM_BYTES = 2**20
KEY_FIELD = "_key"
"""Added to a form that waited in the sign-in page."""
LANGUAGE_KEPT = timedelta(days=365)
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}

Handler = Callable[..., Response]


class Pages:
    """One module's routes. A handler takes the visit, and the path's parameters by name."""

    def __init__(self, *, public: bool = False) -> None:
        self.public = public
        self.routes: list[Route] = []

    def get(self, path: str) -> Callable[[Handler], Handler]:
        return self._route("GET", path)

    def post(
        self, path: str, *, back: Handler | None = None, uploads: bool = False, needs: Need = "write"
    ) -> Callable[[Handler], Handler]:
        """`back` is the page on which a refused form is shown again, with the reason."""
        return self._route("POST", path, max_files=MAX_UPLOADS if uploads else 0, needs=needs, back=back)

    def _route(self, method: str, path: str, **how: Any) -> Callable[[Handler], Handler]:
        def add(handler: Handler) -> Handler:
            self.routes.append(Route(path, Page(handler, self.public, **how).answer, methods=[method]))
            return handler

        return add


@dataclass(frozen=True)
class Page:
    handler: Handler
    public: bool = False
    max_files: int = 0
    needs: Need = "read"
    back: Handler | None = None

    async def answer(self, request: Request) -> Response:
        visit = Visit(request, request.app.state.ctx)
        try:
            response = await self._guarded(visit)
        except ClientDisconnect:
            response = Response(status_code=400)
        except HTTPException as error:
            # The server's guard gives its own cause.
            cause = visit.words(getattr(error, "remark", "web.error.form"), n=MAX_UPLOADS)
            response = await run_in_threadpool(error_page, visit, error.status_code, cause)
        except Exception as error:
            cause = visit.words(explain(error))
            response = await run_in_threadpool(error_page, visit, http_status(error, 400), cause)
        finally:
            await request.close()
        response.headers.update(HEADERS)
        if visit.new_session:
            set_cookie(visit, response, SESSION_COOKIE, visit.new_session, sessions.LIFETIMES["session"])
        if visit.query("lang") in LANGUAGES:
            set_cookie(visit, response, LANGUAGE_COOKIE, visit.words.language, LANGUAGE_KEPT)
        return response

    async def _guarded(self, visit: Visit) -> Response:
        request, posted = visit.request, visit.request.method == "POST"
        if posted and not _from_our_own_page(request):
            return await run_in_threadpool(error_page, visit, 403, visit.words("web.error.cross_site"))
        await run_in_threadpool(_recognise, visit)
        if not (posted or self._admits(visit)):
            return redirect(url("/sign-in", next=None if visit.link() == "/" else visit.link()))
        is_small = int(request.headers.get("content-length", MAX_WAITING_FORM_BYTES)) < MAX_WAITING_FORM_BYTES
        if posted and (self._admits(visit) or is_small):
            visit.form = await request.form(max_files=self.max_files)
        elif posted:
            return await run_in_threadpool(self._ask_for_key, visit, url("/sign-in", next=visit.link()))
        _refuse_nul(visit)
        return await run_in_threadpool(self._run, visit)

    def _admits(self, visit: Visit) -> bool:
        return self.public or bool(visit.key and visit.key.grants(self.needs))

    def _run(self, visit: Visit) -> Response:
        """A form that came without a good key is put into the sign-in page, and sent on from there."""
        secret = visit.typed(KEY_FIELD)
        visit.form = FormData([field for field in visit.form.multi_items() if field[0] != KEY_FIELD])
        if secret:
            with visit.refusable():
                open_session(visit, check_key(visit, secret))
        if visit.refused or not self._admits(visit):
            return self._ask_for_key(visit, visit.link())
        with acting_as(visit.key.name if visit.key else ""):
            if self.back:
                with visit.refusable():
                    return self.handler(visit, **visit.request.path_params)
            return (self.back or self.handler)(visit, **visit.request.path_params)

    def _ask_for_key(self, visit: Visit, action: str) -> Response:
        waits = action == visit.link()
        typed = [field for field in visit.form.multi_items() if isinstance(field[1], str)] if waits else None
        visit.refused = visit.refused or BadInput(f"keys.needs_{self.needs}" if visit.key else "web.error.signed_out")
        response = visit.show("sign_in", action=action, waiting=typed)
        response.status_code = 429 if isinstance(visit.refused, TooManyGuesses) else 403
        return response


def _recognise(visit: Visit) -> None:
    visit.key = sessions.holds(visit.ctx, "session", visit.request.cookies.get(SESSION_COOKIE, ""))
    visit.on_standby = bool(visit.key) and on_standby(visit.ctx)


def check_key(visit: Visit, secret: str) -> Key:
    key: Key | None = visit.request.app.state.check_key(visit.request.client, secret)
    if not key:
        raise BadInput("web.error.wrong_key")
    return key


def open_session(visit: Visit, key: Key) -> None:
    """In place of the one that this browser has."""
    sessions.use_up(visit.ctx, "session", visit.request.cookies.get(SESSION_COOKIE, ""))
    visit.key, visit.new_session = key, sessions.issue(visit.ctx, "session", key)


def error_page(visit: Visit, status: int, cause: str) -> Response:
    response = visit.show("error", status=status, cause=cause)
    response.status_code = status
    return response


def set_cookie(visit: Visit, response: Response, name: str, value: str, lasts: timedelta) -> None:
    """Lax, so that a link in a chat alert opens signed in. Behind a proxy, only the browser knows of HTTPS."""
    secure = visit.request.url.scheme == "https" or visit.request.headers.get("origin", "").startswith("https:")
    response.set_cookie(name, value, int(lasts.total_seconds()), httponly=True, samesite="lax", secure=secure)


def _from_our_own_page(request: Request) -> bool:
    """Browsers set these headers and pages cannot. The first is sent only over HTTPS and to loopback."""
    if site := request.headers.get("sec-fetch-site"):
        return site == "same-origin"
    try:
        return urlsplit(request.headers.get("origin", "")).netloc == request.headers.get("host")
    except ValueError:
        return False


def _refuse_nul(visit: Visit) -> None:
    """PostgreSQL can neither hold it nor look for it."""
    sent = [visit.request.scope["path"], *visit.request.query_params.values()]
    sent += [value if isinstance(value, str) else value.filename or "" for _, value in visit.form.multi_items()]
    if any("\0" in text for text in sent):
        raise BadInput("web.error.nul")
