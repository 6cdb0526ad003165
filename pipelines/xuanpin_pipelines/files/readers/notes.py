"""Xiaohongshu notes and comments, from exporters' tables and from saved replies. Reviews are notes too."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, Literal

from xuanpin_contracts.evidence import Label, Note, Platform, Reading
from xuanpin_pipelines.files.options import ReadOptions
from xuanpin_pipelines.files.readers import comment_layouts, reviews
from xuanpin_pipelines.files.tables.documents import flatten, is_json, items_of, objects_within, parse_json, table_of
from xuanpin_pipelines.files.tables.layouts import Layout
from xuanpin_pipelines.files.tables.problems import Problems
from xuanpin_pipelines.files.tables.rows import Row, Table
from xuanpin_pipelines.files.values.spelling import identifier, one_of

# A row with a `comment_id` or a `comment` is a comment. A note's words are its `title` and `body`.
_EXPORT = Layout(
    "xiaohongshu-export",  # 社媒助手, Spider_XHS, XHS-Downloader and their kin.
    "notes",
    needs=("note_id|comment_id|note_link|comment", "title|body|comment"),
    never=reviews.STARS,
    columns={
        "note_id": "笔记ID|作品ID",
        "note_link": "笔记链接|笔记url|作品链接",
        "comment_id": "评论ID",
        "title": "笔记标题|标题|作品标题",
        "body": "笔记详情|笔记内容|笔记正文|描述|作品描述|正文内容|正文|内容",
        "comment": "评论内容",
        "published_at": "评论时间|发布时间|上传时间|笔记发布时间",
        "likes": "评论点赞数|点赞数|点赞数量|点赞量|点赞",
        "author": "用户ID|博主ID|作者ID|用户名称|用户昵称|博主昵称|作者昵称|昵称|作者",
        "followers": "粉丝数|粉丝数量|粉丝量|博主粉丝数",
        "keyword": "搜索关键词|关键词|搜索词",
        "label": "label|情感",
    },
)
LAYOUTS = (
    *reviews.LAYOUTS,
    Layout(
        "notes-table",
        "notes",
        needs=("text",),
        never=f"cost|采购价|{reviews.STARS}",
        columns={
            "id": "id|编号|comment_id",
            "kind": "kind",
            "note_id": "note_id",
            "title": "title|标题",
            "text": "text|文本|正文",
            "published_at": "published_at|发布时间|时间|日期|time|date|created_at|timestamp",
            "likes": "likes|点赞数|点赞|like_count|liked_count",
            "author": "author|作者|user_id|user|nickname|昵称",
            "followers": "followers|粉丝数|粉丝|fans",
            "keyword": "keyword|关键词|搜索词",
            "label": "label|情感",
        },
    ),
    Layout(
        "mediacrawler",
        "notes",
        needs=("note_id", "title|body|comment"),
        columns={
            "note_id": "note_id",
            "comment_id": "comment_id",
            "title": "title",
            "body": "desc",
            "comment": "content",
            "published_at": "create_time|time|upload_time",
            "likes": "like_count|liked_count",
            "author": "user_id|creator_hash|nickname",
            "followers": "fans|followers",
            "keyword": "source_keyword",
            "label": "label",
        },
    ),
    _EXPORT,
    # What general scraping tools save has no ids. Shops' listings have titles and likes too.
    replace(
        _EXPORT,
        needs=("likes", "title|body"),
        never=f"价格|商品价格|售价|销售价|现价|折后价|最低价|销量|采购价|成本|SKU|ASIN|货号|{reviews.STARS}",
    ),
    *comment_layouts.LAYOUTS,
)
_REPLY = Layout(
    "xiaohongshu-reply",  # The site's own objects, as TikHub and xiaohongshu-mcp pass them on.
    "notes",
    needs=("id|note_id", "title|body|comment"),
    columns={
        "id": "id",
        "note_id": "note_id",
        "title": "title|display_title",
        "body": "desc",
        "comment": "content",
        "published_at": "create_time|time|timestamp",
        "likes": "like_count|liked_count|likes|interact_info.liked_count",
        "author": "user.user_id|user_info.user_id|user.id|user.nickname|user_info.nickname",
        "followers": "user.fans|user_info.fans",
        "keyword": "searched_for",
    },
)
_PLATFORMS: dict[str, Platform] = dict.fromkeys((_EXPORT.format, _REPLY.format, "mediacrawler"), "xiaohongshu")
_KINDS: dict[Literal["note", "comment"], str] = {"note": "笔记|post", "comment": "评论|回复|reply"}
_LABELS: dict[Label, str] = {
    "negative": "负面|负向|消极|差评|neg",
    "neutral": "中性|中立|中评|neu",
    "positive": "正面|正向|积极|好评|pos",
}
_parse_kind, _parse_label = one_of(_KINDS), one_of(_LABELS)
_ID_IN_LINK = re.compile(r"/(?:explore|item|search_result)/([0-9a-f]{24})")


def notes_from_json(document: object, options: ReadOptions) -> Reading | None:
    """Notes from a list of records or from a TikHub or xiaohongshu-mcp reply. None for any other document."""
    problems = Problems()
    replies = _without_mcp_envelopes(document)
    reviewed = reviews.reviews_within(replies)
    items = reviewed or items_of(replies)
    posts = _posts(replies) if not reviewed and _holds_posts(items) else []
    table = table_of(posts or items, [_REPLY] if posts else LAYOUTS, problems, options)
    if table is None:
        return Reading(kind="notes", format=_REPLY.format, records=()) if _found_nothing(replies) else None
    notes = read_notes([table], options, problems)
    return problems.reading(table.layout, notes)


def read_notes(tables: Sequence[Table], options: ReadOptions, problems: Problems) -> Iterator[Note]:
    """A note that a file repeats is given once, or once for each keyword that found it."""
    # By the hash of each id. Half a million strings and tuples would take 100 MB, which Python does not give back.
    text_hashes: dict[int, int] = {}
    first_keywords: dict[int, str | None] = {}
    again: set[tuple[str, str | None]] = set()
    made_ids: Counter[bytes] = Counter()
    for table in tables:
        read = reviews.review if table.layout.format == reviews.FORMAT else _note
        for row in table.each_row(problems):
            if (note := read(row, options, made_ids)) is None:
                continue
            if (own := hash(note.id)) not in text_hashes:
                text_hashes[own], first_keywords[own] = hash(note.text), note.keyword
                yield note
            elif text_hashes[own] != hash(note.text):
                row.faults.clear()
                row.leave_out("read.repeated_id")
            elif first_keywords[own] != note.keyword and (note.id, note.keyword) not in again:
                again.add((note.id, note.keyword))
                yield note


def _note(row: Row, options: ReadOptions, made_ids: Counter[bytes]) -> Note | None:
    own_id = row.read("comment_id", identifier) or row.read("id", identifier)
    note_id = row.read("note_id", identifier) or row.read("note_link", _id_in_link)
    stated_kind = row.read("kind", _parse_kind)
    is_comment = row.text("comment_id") or row.text("comment") or (own_id and note_id and own_id != note_id)
    kind = stated_kind or ("comment" if is_comment else "note")
    text = (row.text("comment") or row.text("text")) if kind == "comment" else _title_and_body(row)
    if not text:
        row.leave_out("read.no_text")
        return None
    # In a plain table that gives no kind, rows that share a `note_id` may be that note's comments.
    if kind == "note" and (stated_kind or not row.text("text")):
        own_id = own_id or note_id
    published_at, author = row.time("published_at", options.timezone), row.word("author")
    if own_id is None:
        own_id = reviews.made_id(made_ids, kind, note_id, author, published_at and published_at.timestamp(), text)
    return Note(
        id=own_id,
        kind=kind,
        note_id=note_id if note_id != own_id else None,
        text=text,
        published_at=published_at,
        # The site shows the bare word in place of a count that it hides, and XHS-Downloader writes -1.
        likes=None if row.text("likes") in ("赞", "点赞", "-1") else row.count("likes"),
        author=author,
        followers=row.count("followers"),
        keyword=row.word("keyword"),
        label=row.read("label", _parse_label),
        platform=comment_layouts.platform_of(tuple(row.table.headers)) or _PLATFORMS.get(row.table.layout.format),
    )


def _title_and_body(row: Row) -> str:
    title, body = row.text("title"), row.text("text") or row.text("body")
    # For a note with no title, MediaCrawler gives the start of the body and Spider_XHS gives 无标题.
    return body if body.startswith(title) or title == "无标题" else f"{title}\n{body}".strip()


def _id_in_link(link: str) -> str | None:
    found = _ID_IN_LINK.search(link)
    return found[1] if found else None


def _without_mcp_envelopes(document: object) -> object:
    """An MCP tool's answer is JSON written inside a string."""
    if isinstance(document, list):
        return [_mcp_answer(item) for item in document]
    return _mcp_answer(document)


def _mcp_answer(reply: object) -> object:
    result = reply.get("result", reply) if isinstance(reply, dict) else None
    if not isinstance(result, dict) or not isinstance(result.get("content"), list):
        return reply
    texts = [part.get("text") for part in result["content"] if isinstance(part, dict)]
    return next((parse_json(text) for text in texts if isinstance(text, str) and is_json(text)), reply)


def _holds_posts(items: list[Any]) -> bool:
    return any(_is_post(node) for node in objects_within(items[:50]))


def _is_post(node: dict[str, Any]) -> bool:
    """The site's notes and comments all carry their author as an object."""
    has_author = any(isinstance(node.get(key), dict) for key in ("user", "userInfo", "user_info"))
    return has_author and any(key in node for key in ("desc", "title", "displayTitle", "display_title", "content"))


def _posts(replies: object) -> list[dict[str, Any]]:
    """The notes and comments of a reply, each with what only the request or the card around it tells."""
    posts = []
    asked: dict[str, Any] = {}
    card_id = None
    for node in objects_within(replies, skip="target_comment"):
        if isinstance(params := node.get("params"), dict):
            asked = {"searched_for": params.get("keyword"), "asked_note": params.get("note_id")}
        if "noteCard" in node or "note_card" in node:
            card_id = node.get("id")
        elif _is_post(node):
            post = {**flatten(node, 1), "searched_for": asked.get("searched_for")}
            post["id"], card_id = node.get("id") or card_id, None
            if "content" in node and not node.get("noteId"):
                post["note_id"] = node.get("note_id") or asked.get("asked_note")
            posts.append(post)
    return posts


def _found_nothing(reply: object) -> bool:
    """An empty list, or a search that worked and had no results."""
    if not isinstance(reply, dict):
        return reply == []
    searched = "xiaohongshu" in str(reply.get("router")) and reply.get("code") == 200
    return (searched and items_of(reply) == []) or any(node.get("feeds") == [] for node in objects_within(reply))
