"""One request for a page: who asks, what they sent, and the ways to answer."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any, Literal
from urllib.parse import quote, urlencode

from jinja2 import ChoiceLoader, Environment, PackageLoader
from starlette.datastructures import FormData
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from xuanpin.infra.context import AppContext
from xuanpin.infra.failures import http_status
from xuanpin.infra.keys import Key
from xuanpin.locales.words import LANGUAGES, Words
from xuanpin.render.answers import verdict_tag, what_to_do
from xuanpin.render.crisis_plan import crisis_plan
from xuanpin.render.html import environment
from xuanpin.render.names import MEDIA_TYPES
from xuanpin.web.assets import asset_url
from xuanpin_contracts.errors import BadInput

SESSION_COOKIE = "xuanpin_session"
LANGUAGE_COOKIE = "xuanpin_lang"

ProductPage = Literal[
    "products", "sourcing", "notes", "hazards", "versions", "report-crisis", "watch", "archive", "downloads/products"
]


def product_url(product_id: str, page: ProductPage = "products", **query: object) -> str:
    """The id comes last in every address, since it may hold slashes."""
    return url(f"/{page}/{quote(product_id, safe='')}", **query)


def url(path: str, /, **query: object) -> str:
    given = {name: value for name, value in query.items() if value}
    return f"{path}?{urlencode(given)}" if given else path


def redirect(address: str) -> Response:
    return RedirectResponse(address, 303)


def attachment(name: str, content: bytes) -> Response:
    disposition = f"attachment; filename*=UTF-8''{quote(name, safe='')}"
    media_type = MEDIA_TYPES[name.rpartition(".")[2]]
    return Response(content, media_type=media_type, headers={"Content-Disposition": disposition})


@cache
def _templates() -> Environment:
    shared = environment()
    assert shared.loader
    pages = shared.overlay(loader=ChoiceLoader([PackageLoader(__package__), shared.loader]))
    helpers = (url, product_url, asset_url, verdict_tag, what_to_do, crisis_plan)
    pages.globals = (
        shared.globals | {helper.__name__: helper for helper in helpers} | {"languages": [*map(Words, LANGUAGES)]}
    )
    return pages


@dataclass
class Visit:
    request: Request
    ctx: AppContext
    key: Key | None = None
    """The one with which this browser is signed in."""
    new_session: str = ""
    on_standby: bool = False
    form: FormData = field(default_factory=FormData)
    refused: BadInput | None = None
    """Why what was sent comes back."""

    @cached_property
    def words(self) -> Words:
        asked = (self.query("lang"), self.request.cookies.get(LANGUAGE_COOKIE), self.ctx.settings.lang)
        language = next(known for wish in asked for known in LANGUAGES if wish == known)
        return Words(language, self.ctx.settings.timezone)

    @property
    def path(self) -> str:
        """Encoded as links have it. Only one slash leads, since two would name another site."""
        whole: str = self.request.scope["path"]
        product_id = self.request.path_params.get("product_id", "")
        return "/" + quote(whole.removesuffix(product_id).lstrip("/")) + quote(product_id, safe="")

    def query(self, name: str) -> str:
        return self.request.query_params.get(name, "").strip()

    def number(self, name: str) -> int | None:
        return whole_number(self.query(name)) if self.query(name) else None

    def typed(self, name: str) -> str:
        """A field of the form that was sent."""
        return next(iter(self.all_typed(name)), "")

    def all_typed(self, name: str) -> list[str]:
        return [value.strip() for value in self.form.getlist(name) if isinstance(value, str)]

    def link(self, path: str | None = None, /, **changes: object) -> str:
        """This address, or `path`, with this query changed. What was meant for one showing is dropped."""
        kept = dict(self.request.query_params) | {"done": None, "lang": None, "token": None}
        return url(path or self.path, **kept | changes)

    @contextmanager
    def refusable(self) -> Iterator[None]:
        """A mistake within it is shown on the page, in place of an error page."""
        try:
            yield
        except BadInput as error:
            self.refused = self.refused or error

    def show(self, template: str, /, **values: Any) -> Response:
        done, refused = f"web.done.{self.query('done')}", self.refused
        common = {
            "visit": self,
            "words": self.words,
            "notice": self.words(done) if done in self.words and self.request.method == "GET" else None,
            "error": self.words(refused.remark) if refused else None,
        }
        page = _templates().get_template(f"web/{template}.html").render(common | values)
        return HTMLResponse(page, http_status(refused, 400) if refused else 200)


def whole_number(text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 10):
        raise BadInput("web.error.number", text=text[:20])
    return int(text)
