import json
from datetime import datetime

import pytest

from sheet_files import faults, only, read, workbook
from xuanpin_pipelines.files.options import ReadOptions
from xuanpin_pipelines.files.readers.notes import notes_from_json

AT = datetime.fromisoformat("2026-05-13T23:07+08:00")
MS = 1778684820000
CRAWLED = {"note_id": "n1", "title": "测评", "desc": "好用", "time": MS, "liked_count": "1.2万", "creator_hash": "u1"}
CARD = {"title": "测评", "desc": "好用", "time": MS, "user": {"userId": "u1"}, "interactInfo": {"likedCount": "12000"}}
APP = {
    "id": "n1",
    "title": "测评",
    "desc": "好用",
    "timestamp": MS // 1000,
    "liked_count": 12000,
    "user": {"userid": "u1"},
}


def mcp(answer):
    return {"jsonrpc": "2.0", "result": {"content": [{"type": "text", "text": json.dumps(answer)}]}}


@pytest.mark.parametrize(
    "content",
    [
        [CRAWLED, CRAWLED],
        json.dumps(CRAWLED) + "\n",
        f"note_id,title,desc,time,user_id,nickname,liked_count\nn1,测评,好用,{MS},u1,小王,1.2万\n",
        "笔记ID,博主ID,笔记标题,笔记详情,点赞数,发布时间\nn1,u1,测评,好用,12000,2026/5/13 23:07\n",
        workbook(
            [
                ["笔记id", "用户id", "标题", "描述", "点赞数量", "上传时间"],
                ["n1", "u1", "测评", "好用", "1.2万", AT.replace(tzinfo=None)],
            ]
        ),
        f'id,author,text,likes,published_at\nn1,u1,"测评\n好用",12000,{AT.isoformat()}\n',
        {"code": 200, "data": {"data": {"items": [{"model_type": "note", "note": APP}]}}},
        mcp({"data": {"note": {"noteId": "n1", **CARD}}}),
        {"success": True, "data": {"feeds": [{"id": "n1", "noteCard": CARD}]}},
    ],
    ids=range(9),
)
def test_every_exporter_gives_the_same_note(content):
    note = only(content)
    assert (note.id, note.kind, note.text) == ("n1", "note", "测评\n好用")
    assert (note.published_at, note.likes, note.author) == (AT, 12000, "u1")


@pytest.mark.parametrize(
    "content",
    [
        [{"comment_id": "c1", "note_id": "n1", "content": "坏了", "create_time": MS}],
        "评论ID,笔记ID,评论内容,评论时间\nc1,n1,坏了,2026-05-13 23:07\n",
        f"id,kind,note_id,text,published_at\nc1,评论,n1,坏了,{MS}\n",
        {"params": {"note_id": "n1"}, "data": {"comments": [{"id": "c1", "content": "坏了", "time": MS, "user": {}}]}},
    ],
    ids=range(4),
)
def test_a_comment_knows_its_note(content):
    note = only(content)
    assert (note.id, note.kind, note.note_id, note.text, note.published_at) == ("c1", "comment", "n1", "坏了", AT)


def test_replies_to_comments_are_read_too():
    reply = {"id": "c2", "noteId": "n1", "content": "我也是", "userInfo": {}}
    comment = {"id": "c1", "noteId": "n1", "content": "坏了", "userInfo": {}, "subComments": [reply]}
    assert [note.id for note in read(mcp({"data": {"comments": {"list": [comment]}}})).records] == ["c1", "c2"]


def test_a_search_gives_its_keyword_and_an_empty_one_is_no_failure():
    search = {"code": 200, "router": "/api/v1/xiaohongshu/app_v2/search_notes", "params": {"keyword": "风扇"}}
    assert only({**search, "data": {"data": {"items": [{"note": APP}]}}}).keyword == "风扇"
    assert read({**search, "data": {"data": {"items": []}}}).records == ()
    assert notes_from_json({**search, "code": 400}, ReadOptions()) is None


def test_a_note_found_by_two_keywords_keeps_both():
    reading = read([{**CRAWLED, "source_keyword": word} for word in ("风扇", "风扇", "小家电")])
    assert [note.keyword for note in reading.records] == ["风扇", "小家电"]


def test_made_ids_do_not_depend_on_the_row_or_the_file():
    first, second = read("text\n好用\n难用, 真的\n好用\n").records, read([{"text": "难用, 真的"}]).records
    assert len({note.id for note in first}) == 3
    assert first[1] == second[0]


def test_a_bad_line_of_json_lines_costs_only_that_line():
    reading = read('{"text": "a"}\n\n{"text": "cut\n{"text": "b\\ud83d", "label": "负面"}\n', "notes.jsonl")
    assert [(note.text, note.label) for note in reading.records] == [("a", None), ("b", "negative")]
    assert [row for row, _ in faults(reading)] == [3]


def test_a_note_outlives_its_ruined_time():
    reading = read("note_id,desc,time\nn1,好用,1.75E+12\n")
    assert reading.records[0].published_at is None
    assert "rounded" in faults(reading)[0][1]


def test_the_column_tells_day_from_month_and_the_option_gives_the_zone():
    reading = read("text,published_at\na,01/02/2026\nb,13/02/2026\n", timezone="Asia/Bangkok")
    assert reading.records[0].published_at.isoformat() == "2026-02-01T00:00:00+07:00"


def test_one_fault_on_many_rows_is_a_short_list():
    reading = read("id,text\n0,a\n" + "".join(f"{number},\n" for number in range(1, 101)))
    assert len(reading.problems) == 11
    assert "90 more" in faults(reading)[-1][1]


def test_a_scraping_tools_table_needs_no_ids_but_a_shops_listings_are_not_notes():
    note = only("标题,内容,点赞数,作者\n测评,好用,1.2万,小王\n")
    assert (note.text, note.likes, note.author) == ("测评\n好用", 12000, "小王")
    assert read("标题,价格(฿),点赞数\n风扇,399,12\n").kind == "offers"


@pytest.mark.parametrize(
    "content",
    [
        '```json\n[{"text": "a,]"}]\n```\n',
        '// exported\n{"text": "a,]"}\n',
        '[{"text": "a,]",},\n]',
        '{"text": "a,]",}',
    ],
)
def test_json_that_was_pasted_or_edited_by_hand_is_read(content):
    assert only(content, "notes.json").text == "a,]"


def test_a_row_of_totals_is_no_note():
    assert [note.text for note in read("text,likes\n总计,\n好用,3\nTotal,3\n").records] == ["总计", "好用"]
