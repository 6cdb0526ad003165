"""Xiaohongshu notes and comments from TikHub."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from pydantic_core import from_json

from xuanpin_contracts.base import remark
from xuanpin_contracts.deadline import Deadline
from xuanpin_contracts.evidence import Note
from xuanpin_contracts.live import Fault, Poll
from xuanpin_pipelines.connectors.http import Http
from xuanpin_pipelines.connectors.service import NOT_UNDERSTOOD, Service, complaint, refusal, status_fault
from xuanpin_pipelines.connectors.wire import Reply
from xuanpin_pipelines.files.options import ReadOptions
from xuanpin_pipelines.files.readers.notes import notes_from_json
from xuanpin_pipelines.files.tables.documents import objects_within

API = "/api/v1/xiaohongshu/app_v2"
SUCCESS_CODES = (None, 0, 200, "0", "200")
NO_MORE = (False, "false", "0")
PLEASE_RETRY = "Request failed. Please retry"
CUT_FROM = 55
"""A search gives about 60 characters of a note's body."""
DETAILS_CAP_SHARE = 0.5
"""Details stop at half of the day's paid calls, so that in a burst they cannot leave none for the polls."""

Page = dict[str, Any]


def search_notes(http: Http, keyword: str, known: Collection[str], deadline: Deadline) -> Poll:
    """Newest first, until a note whose id is `known` from an earlier poll of this keyword, the end, or `poll_pages`.

    Known notes are given too, with their latest likes. If any page fails, the whole poll does.
    """
    tikhub, began = _service(http), datetime.now(UTC)
    params = {"keyword": keyword, "sort_type": "time_descending", "time_filter": "不限"}
    found: dict[str, Note] = {}
    cut: dict[str, str] = {}

    def read(reply: Reply) -> tuple[Page, list[Note]]:
        page = _page(reply, "items")
        # The other cards are advertisements and suggested searches.
        notes = _notes([card for card in page["items"] if card.get("model_type", "note") == "note"])
        if known and not (notes or found):
            raise Fault(remark("source.empty_search"))
        for entry in objects_within(page["items"]):
            if len(str(entry.get("desc", ""))) >= CUT_FROM:
                cut[str(entry.get("id"))] = f"get_{'video' if entry.get('type') == 'video' else 'image'}_note_detail"
        return page, notes

    for number in range(1, http.settings.poll_pages + 1):
        page, notes = http.get(tikhub, f"{API}/search_notes", {**params, "page": str(number)}, read, deadline)
        new = [note for note in notes if note.id not in found]
        found |= {note.id: note.model_copy(update={"keyword": keyword}) for note in new}
        caught_up = any(note.id in known for note in _in_order(list(found.values())))
        if caught_up or not new or page.get("has_more") in NO_MORE:
            break
        params |= _texts(page, "search_id", "search_session_id")
    return Poll(notes=tuple(found.values()), start=_covered_from(list(found.values()), began), end=began, cut=cut)


def fetch_comments(http: Http, note_id: str, known: Collection[str], deadline: Deadline) -> list[Note]:
    """A note's comments and the replies shown under them, newest first, until a `known` one or `poll_pages`."""
    tikhub = _service(http)
    params = {"note_id": note_id, "sort_strategy": "latest_v2", "index": "0"}
    found: dict[str, Note] = {}
    for _ in range(http.settings.poll_pages):
        page, worded = http.get(tikhub, f"{API}/get_note_comments", params, _read_comments, deadline)
        comments = page["comments"]
        for comment in worded:
            found[comment.id] = comment.model_copy(update={"kind": "comment", "note_id": note_id})
        # Only the last comment tells, since the author can pin an old one to the top.
        if not comments or str(comments[-1].get("id")) in known or page.get("has_more") in NO_MORE:
            break
        following = params | _cursor(page)
        if following == params:
            break
        params = following
    return list(found.values())


def whole_text(http: Http, note: Note, route: str, deadline: Deadline) -> str:
    def read(reply: Reply) -> str:
        # The two routes wrap the note differently, and a video comes with others that are recommended.
        entries = [entry for entry in objects_within(reply.document) if entry.get("id") == note.id and "desc" in entry]
        if not entries:
            raise refusal(reply.document)
        return max(note.text, _notes(entries[:1])[0].text, key=len)

    return http.get(_for_details(http), f"{API}/{route}", {"note_id": note.id}, read, deadline)


def followers(http: Http, author: str, deadline: Deadline) -> int:
    def read(reply: Reply) -> int | None:
        counts = (str(entry.get("fans", "")) for entry in objects_within(reply.document))
        return next((int(count) for count in counts if count.isdecimal() and len(count) < 12), None)

    return http.get(_for_details(http), f"{API}/get_user_info", {"user_id": author}, read, deadline)


def _service(http: Http) -> Service:
    settings = http.settings
    address, per_minute = settings.tikhub_base_url, settings.tikhub_calls_per_minute
    return Service("TikHub", address, per_minute, paid=True, key=settings.tikhub_api_key, fault_of=_fault_of)


def _for_details(http: Http) -> Service:
    return replace(_service(http), cap_share=DETAILS_CAP_SHARE)


def _fault_of(tikhub: Service, reply: Reply) -> Fault:
    """A failure upstream is a 400 that asks for a retry. So is a bad parameter, which the few attempts bound."""
    fault = status_fault(tikhub, reply)
    return Fault(fault.remark, "now", free=True) if complaint(reply.document).startswith(PLEASE_RETRY) else fault


def _read_comments(reply: Reply) -> tuple[Page, list[Note]]:
    page = _page(reply, "comments")
    worded = any(comment.get("content") != "" for comment in page["comments"])  # A comment can be just a picture.
    return page, _notes(page["comments"]) if worded else []


def _page(reply: Reply, key: str) -> Page:
    """TikHub wraps Xiaohongshu's own wrapper. Either can hold an error inside a 200, or the paging fields."""
    layer: object = reply.document
    page: Page = {}
    while isinstance(layer, dict):
        if layer.get("success") is False or layer.get("code") not in SUCCESS_CODES:
            raise refusal(layer)
        page |= layer
        entries = layer.get(key)
        if isinstance(entries, list) and all(isinstance(entry, dict) for entry in entries):
            return page
        layer = layer.get("data")
    raise Fault(NOT_UNDERSTOOD)


def _notes(entries: list[Page]) -> list[Note]:
    """Entries of which none can be read mean that the format has changed, not that nobody wrote."""
    reading = notes_from_json(entries, ReadOptions())
    notes = [note for note in (reading.records if reading else ()) if isinstance(note, Note)]
    if entries and not notes:
        raise Fault(NOT_UNDERSTOOD)
    return notes


def _texts(page: Page, *names: str) -> dict[str, str]:
    return {name: str(page[name]) for name in names if page.get(name) is not None}


def _cursor(page: Page) -> dict[str, str]:
    """The paging fields come side by side, or packed as JSON inside `cursor`."""
    with suppress(ValueError):
        if isinstance(packed := from_json(str(page.get("cursor"))), dict):
            page = page | packed
    return _texts(page, "cursor", "index", "pageArea")


def _in_order(notes: Sequence[Note]) -> list[Note]:
    """The notes that keep to newest first. An old one promoted above newer ones says nothing of the time between."""
    ordered: list[Note] = []
    newest_below = datetime.min.replace(tzinfo=UTC)
    for note in reversed(notes):
        if note.published_at and note.published_at >= newest_below:
            ordered.append(note)
            newest_below = note.published_at
    return ordered[::-1]


def _covered_from(notes: Sequence[Note], began: datetime) -> datetime | None:
    """None when the answer was not really sorted by time: it is then a sample, and covers no span."""
    ordered = _in_order(notes)
    oldest = ordered[-1].published_at if len(ordered) > len(notes) / 2 else None
    return oldest and min(oldest, began)
