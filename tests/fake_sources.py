"""Every live source on one loopback server, answering in its documented form. All of the data is made up.

with FakeSources() as sources:
    sources.products["B0FAKE0001"] = Product("Neck fan", price="24.99")
    sources.trends["พัดลม", "TH"] = [40] * 261
    sources.notes["挂脖风扇"] = [Post("n1", "风很大", published_at)]
    sources.fail("keepa", Answer(500), HANG)    # the next two calls; then it answers as usual
    LiveSettings(**sources.settings())          # or, for a whole process, sources.environment()
    sources.calls("keepa")                      # what was asked
"""

import gzip
import json
import threading
from collections import defaultdict, deque
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

KEYS = {"keepa": "keepa-s3cret", "serpapi": "serp/s3cret+key", "tikhub": "tikhub-s3cret=="}
ROBOT_CHECK = (
    '<html><body><form action="/errors/validateCaptcha"><button>Continue shopping</button></form></body></html>'
)
PAGE_SIZE = 20


@dataclass
class Answer:
    status: int = 200
    body: object = ""
    headers: dict = field(default_factory=dict)


HANG = "says nothing"
DRIP = "sends its body a byte at a time, without end"
DRIP_HEADERS = "sends its headers a byte at a time, without end"
HANG_UP = "closes the connection"


@dataclass
class Product:
    title: str
    price: str = "24.99"
    rating: float = 4.5
    reviews: int = 1200
    reviews_a_month_ago: int = 1100
    monthly_sales: int = 2000
    package_grams: int = 350
    brand: str | None = None
    rated_days_ago: int = 0
    sold_days_ago: int = 0


@dataclass
class Post:
    """A note or a comment. Its author is its own unless one is given."""

    id: str
    text: str
    published_at: datetime
    author: str | None = None
    likes: int = 0
    video: bool = False


@dataclass
class Call:
    source: str
    path: str
    query: dict
    headers: dict


class FakeSources:
    def __init__(self):
        self.products = {}  # by ASIN, for both Keepa and Amazon
        self.trends = {}  # weekly values, the last being this week's, by (term, country)
        self.regions = {}  # {region: value} by (term, country)
        self.notes = {}  # posts by keyword
        self.followers = {}  # by author
        self.comments = {}  # posts by note id
        self.rates = {
            "CNY": 1,
            "USD": 0.14,
            "THB": 4.6,
            "VND": 3650.5,
            "MYR": 0.6,
            "SGD": 0.18,
            "PHP": 8.2,
            "EUR": 0.12,
        }
        self.closing = threading.Event()
        self._calls = []
        self._faults = defaultdict(deque)
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.sources = self
        self.address = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def settings(self, **changes):
        """Points every source here, with its key and no waiting. Pass `keepa_api_key=None` to fetch pages."""
        settings = {f"{source}_base_url": f"{self.address}/{source}" for source in (*KEYS, "rates")}
        settings["amazon_base_url"] = self.address + "/amazon/{site}"
        settings |= {f"{source}_api_key": key for source, key in KEYS.items()}
        settings |= {f"{source}_calls_per_minute": 60_000 for source in (*KEYS, "amazon")}
        return settings | changes

    def environment(self, **changes):
        settings = self.settings(offline=0, **changes)
        named = {f"XUANPIN_{name.upper()}": str(value) for name, value in settings.items() if value is not None}
        return named | {"no_proxy": "127.0.0.1"}

    def fail(self, source, *answers):
        """Queues what the next calls get. None lets one call through."""
        self._faults[source].extend(answers)

    def calls(self, source=None):
        return [call for call in self._calls if source in (None, call.source)]

    def answer(self, call):
        self._calls.append(call)
        fault = self._faults[call.source].popleft() if self._faults[call.source] else None
        return fault or getattr(self, f"_{call.source}")(call)

    def _keepa(self, call):
        tokens = {"tokensLeft": 50, "refillIn": 30_000, "refillRate": 20}
        if call.query.get("key") != KEYS["keepa"]:
            return Answer(402, tokens | {"error": {"type": "paymentRequired", "message": "No active plan"}})
        found = {"asin": call.query["asin"], "domainId": int(call.query["domain"]), "productType": 4, "title": None}
        if product := self.products.get(call.query["asin"]):
            now = int(datetime.now(UTC).timestamp()) // 60 - 21_564_000
            earlier = now - 31 * 24 * 60
            history = [None] * 19
            history[1], history[3] = [earlier, int(Decimal(product.price) * 100)], [earlier, 850]
            if call.query.get("rating") == "1":
                history[16] = [earlier, round(product.rating * 10)]
                history[17] = [earlier, product.reviews_a_month_ago, now, product.reviews]
            found |= {"productType": 0, "title": product.title, "csv": history, "lastUpdate": now}
            found |= {"packageWeight": product.package_grams, "monthlySold": product.monthly_sales}
            rated = now - (0 if "offers" in call.query else product.rated_days_ago) * 1440
            found |= {"brand": product.brand, "lastRatingUpdate": rated}
            found |= {"lastSoldUpdate": now - product.sold_days_ago * 1440}
        body = gzip.compress(json.dumps(tokens | {"products": [found]}).encode())
        return Answer(body=body, headers={"Content-Encoding": "gzip"})

    def _amazon(self, call):
        asin = call.path.rpartition("/")[2]
        if not (product := self.products.get(asin)):
            return Answer(404, "<html><title>Page Not Found</title></html>")
        return Answer(
            body=f"""<html><body><div id="a-page"><input id="ASIN" value="{asin}">
            <span id="productTitle">{escape(product.title)}</span>
            <span id="acrPopover">{product.rating} out of 5 stars</span>
            <span id="acrCustomerReviewText">({product.reviews:,})</span>
            <div id="corePrice_feature_div"><span class="a-price"><span class="a-offscreen">${product.price}</span>
            </span></div><div id="prodDetails"><table><tr><th>Package Weight</th><td>{product.package_grams} g</td></tr>
            </table></div></div></body></html>"""
        )

    def _serpapi(self, call):
        if call.query.get("api_key") != KEYS["serpapi"]:
            return Answer(401, {"error": "Invalid API key."})
        term, country = call.query["q"], call.query["geo"]
        search = {name: value for name, value in call.query.items() if name != "api_key"}
        reply = {"search_metadata": {"status": "Success"}, "search_parameters": search}
        if call.query["data_type"] == "TIMESERIES" and (values := self.trends.get((term, country))):
            today = datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0)
            sunday = today - timedelta(days=today.isoweekday() % 7)
            points = [
                {
                    "timestamp": str(int((sunday - timedelta(weeks=len(values) - week)).timestamp())),
                    "values": [{"query": term, "value": str(value), "extracted_value": value}],
                }
                for week, value in enumerate(values, start=1)
            ]
            points[-1]["partial_data"] = True
            reply["interest_over_time"] = {"timeline_data": points}
        elif call.query["data_type"] == "GEO_MAP_0" and (regions := self.regions.get((term, country))):
            reply["interest_by_region"] = [
                {"location": name, "value": str(value), "extracted_value": value} for name, value in regions.items()
            ]
        else:
            reply["error"] = "Google Trends hasn't returned any results for this query."
        return Answer(body=reply)

    def _tikhub(self, call):
        if call.headers.get("authorization") != f"Bearer {KEYS['tikhub']}":
            return Answer(401, {"detail": {"code": 401, "message": "Invalid API token"}})
        if call.path.endswith("/get_user_info"):
            return tikhub_answer({"fans": self.followers.get(call.query["user_id"], 12)})
        if call.path.endswith("_note_detail"):
            (post,) = {
                p.id: p for posts in self.notes.values() for p in posts if p.id == call.query["note_id"]
            }.values()
            note = note_card(post)["note"] | {"desc": post.text}
            return tikhub_answer([note] if "video" in call.path else [{"note_list": [note]}])
        if call.path.endswith("/search_notes"):
            posts, more = _page(self.notes.get(call.query["keyword"], []), int(call.query["page"]) - 1)
            page = {"items": [note_card(post) for post in posts], "search_id": "s1", "search_session_id": "v1"}
        else:
            index = int(call.query["index"])
            posts, more = _page(self.comments.get(call.query["note_id"], []), index)
            cursor = json.dumps({"cursor": f"c{index + 1}", "index": index + 1, "pageArea": "UNFOLDED"})
            page = {"comments": [_comment(post) for post in posts], "cursor": cursor}
        return tikhub_answer(page | {"has_more": more})

    def _rates(self, call):
        updated = int(datetime.now(UTC).timestamp())
        return Answer(
            body={"result": "success", "base_code": "CNY", "time_last_update_unix": updated, "rates": self.rates}
        )


def tikhub_answer(page):
    return Answer(body={"code": 200, "data": {"code": 0, "success": True, "data": page}})


def note_card(post):
    note = {"id": post.id, "title": "", "desc": post.text[:60], "liked_count": post.likes, "user": _user(post)}
    note["type"] = "video" if post.video else "normal"
    return {"model_type": "note", "note": note | {"timestamp": int(post.published_at.timestamp())}}


def _comment(post):
    comment = {"id": post.id, "content": post.text, "like_count": post.likes, "user": _user(post)}
    return comment | {"time": int(post.published_at.timestamp()), "sub_comments": []}


def _user(post):
    return {"userid": post.author or f"author-{post.id}", "nickname": "momo"}


def _page(posts, index):
    newest_first = sorted(posts, key=lambda post: post.published_at, reverse=True)
    end = (index + 1) * PAGE_SIZE
    return newest_first[end - PAGE_SIZE : end], end < len(posts)


class _Server(ThreadingHTTPServer):
    request_queue_size = 64


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        sources, url = self.server.sources, urlsplit(self.path)
        source, _, path = url.path[1:].partition("/")
        headers = {name.lower(): value for name, value in self.headers.items()}
        answer = sources.answer(Call(source, f"/{path}", dict(parse_qsl(url.query)), headers))
        with suppress(ConnectionError):
            if isinstance(answer, Answer):
                self._send(answer)
            elif answer == HANG:
                sources.closing.wait()
            elif answer in (DRIP, DRIP_HEADERS):
                self.wfile.write(b"HTTP/1.0 200 OK\r\n" + (b"\r\n" if answer == DRIP else b"X-Slow: "))
                while not sources.closing.wait(0.02):
                    self.wfile.write(b"x")

    def _send(self, answer):
        body = json.dumps(answer.body) if isinstance(answer.body, dict | list) else answer.body
        body = body.encode() if isinstance(body, str) else body
        self.send_response(answer.status)
        for name, value in {"Content-Length": len(body), **answer.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
