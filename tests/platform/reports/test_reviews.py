from datetime import UTC, datetime, timedelta
from itertools import product
from random import Random

import pytest

from review_cases import FIRES, cup_on_test, cup_with_a_warning, review_rows
from shops import MAT, cli, give
from xuanpin.crises.service import withdraw
from xuanpin.evidence.past import read_history
from xuanpin.infra.context import AppContext
from xuanpin.render.markdown import report_markdown
from xuanpin.reports.edits import edit_product, undo
from xuanpin.reports.hazards import rule_on_hazard
from xuanpin.reports.update import current_report
from xuanpin_contracts.errors import BadInput, NotFound

pytestmark = pytest.mark.slow


def cup(shop):
    return current_report(shop, "CUP-1")


def warnings(report):
    return [(hazard.kind, hazard.authors) for hazard in report.hazard_warnings]


def test_one_star_reviews_of_its_own_end_a_test(shop):
    cup_on_test(shop)
    assert cup(shop).verdict == "test"
    give(shop, "CUP-1/reviews.csv", review_rows(["ส่งช้ามาก", "กล่องบุบ", "", "ส่งช้า รอนาน"] * 20, hours_apart=8))
    report = cup(shop)
    assert (report.verdict, report.sentiment.negative_ratio, report.sentiment.review_count) == ("watch", 1, 80)
    assert [(one.topic, one.count) for one in report.sentiment.top_complaints] == [("delivery", 40), ("packaging", 20)]


@pytest.mark.parametrize("stars", [1, 5])
def test_its_own_reviews_are_watched_for_hazards_whatever_their_stars(shop, stars):
    cup_on_test(shop)
    give(shop, "CUP-1/reviews.csv", review_rows(FIRES, stars))
    assert (cup(shop).verdict, cup(shop).reassessment.hazards) == ("stop", ("fire",))


@pytest.mark.parametrize(
    ("name", "fields", "owner"),
    [
        ("CUP-1/竞品评价.csv", {}, {}),
        ("CUP-1/rivals/reviews.csv", {}, {}),
        ("CUP-1/reviews.csv", {"shop_name": "Cup Mall"}, {}),
        ("reviews.csv", {}, {"group": "cups"}),
        ("reviews.csv", {"platform": "Amazon", "asin": "B0CUP00001"}, {}),
    ],
)
def test_rivals_reviews_become_advice_and_never_stop_sales(shop, name, fields, owner):
    cup_on_test(shop, group="cups")
    edit_product(shop, "CUP-1", {"asin": "B0CUP00001"})
    give(shop, "own.csv", review_rows([""] * 30, 5), product="CUP-1")
    give(shop, name, review_rows([*FIRES, *["随行杯 แบตหมดเร็วมาก"] * 60], hours_apart=0.1, **fields), **owner)
    report = cup(shop)
    assert (report.verdict, report.reassessment, report.sentiment.negative_ratio) == ("test", None, 0)
    rivals = report.sentiment.rivals
    assert (rivals.complaints[0].topic, rivals.hazards[0].kind, rivals.hazards[0].authors) == ("battery", "fire", 4)
    page = report_markdown(report, "en", "UTC")
    assert all(words in page for words in ("แบตหมดเร็วมาก", "Who makes the cells?", "give the measured capacity"))


def test_naming_a_shop_as_the_sellers_own_changes_whose_its_reviews_are(shop, monkeypatch):
    cup_on_test(shop)
    give(shop, "CUP-1/reviews.csv", review_rows([""] * 40, hours_apart=15, shop_name="Cup Mall"))
    assert (cup(shop).verdict, "sentiment.whose_shop" in [one.code for one in cup(shop).warnings]) == ("test", True)
    monkeypatch.setenv("XUANPIN_OWN_SHOPS", "Mat Mall, cup mall")
    again = AppContext.open()
    try:
        assert (cup(again).verdict, cup(again).sentiment.rivals) == ("watch", None)
    finally:
        again.close()


def test_a_review_goes_to_the_sku_that_it_names_and_not_to_what_it_mentions(shop):
    cup_on_test(shop)
    give(shop, "mat.csv", [MAT])
    give(shop, "reviews.csv", review_rows(["不如之前买的随行杯"], sku="MAT-1"))
    assert (cup(shop).sentiment, current_report(shop, "MAT-1").sentiment.review_count) == (None, 1)


def test_five_thousand_harmless_comments_stop_nothing_and_five_fires_among_them_do(shop):
    openings = ["", "姐妹们", "哈哈哈哈", "救命", "刚刷到，", "天哪", "路过，", "楼主", "说真的，", "啊啊啊"]
    remarks = [
        *("这个颜色也太炸裂了", "看完直接笑炸", "看得我头都晕了", "大半夜睡不着又来看", "美到爆炸", "充电会不会起火"),
        *("有点怕它漏电", "用了半年也没发烫", "你们是真有毒", "钱包要受伤了", "评论区都炸了", "笑得肚子好疼"),
        *("有没有白色的", "在哪里能买", "已经回购了", "真的很好用", "多少钱入的", "蹲一个链接", "容量多大"),
        *("颜值好高", "等降价", "我感冒了在家躺着看", "这款最近好火", "质感绝了", "想给我妈买一个"),
    ]
    endings = ["", "！", "[笑哭R]", "～", "[偷笑R]", "。", "呀", "😂", "[哇R]", "……"]
    texts = ["".join(parts) for parts in product(openings, remarks, endings)] * 2
    Random(0).shuffle(texts)
    now = datetime.now(UTC)

    def comments(name, said, over):
        at = [now - over * (number + 1) / len(said) for number in range(len(said))]
        rows = [{"kind": "comment", "author": f"{name}{n}", "time": at[n], "text": text} for n, text in enumerate(said)]
        give(shop, f"{name}.csv", rows, product="CUP-1")

    cup_on_test(shop)
    comments("onlooker", texts, timedelta(days=5))
    assert (len(texts), cup(shop).verdict) == (5000, "test")
    fires = [
        "我的昨晚充电时起火了，床头柜都熏黑了",
        "才用了四天就自燃，幸好人在家",
        "插上电没一会就冒烟，然后烧起来了",
        "放在桌上突然炸了，火苗窜得老高",
        "我妈用的时候着火了，手忙脚乱才扑灭",
    ]
    comments("first", fires[:3], timedelta(hours=30))
    assert (cup(shop).verdict, ("fire", 3) in warnings(cup(shop))) == ("test", True)
    comments("later", fires[3:], timedelta(hours=4))
    assert (cup(shop).verdict, cup(shop).reassessment.hazards) == ("stop", ("fire",))


def test_confirming_a_warning_stops_sales_and_can_be_withdrawn(shop):
    cup_with_a_warning(shop)
    assert (cup(shop).verdict, warnings(cup(shop))) == ("test", [("fire", 2)])
    for _ in range(2):
        confirmed = rule_on_hazard(shop, "CUP-1", "fire", "confirm")
        assert (confirmed.verdict, warnings(confirmed)) == ("stop", [])
        withdraw(shop, "CUP-1")
        assert (cup(shop).verdict, warnings(cup(shop))) == ("test", [("fire", 2)])


def test_a_dismissal_outlasts_an_import_but_not_a_new_account_and_can_be_undone(each_database, shop):
    cup_with_a_warning(shop)
    assert warnings(rule_on_hazard(shop, "CUP-1", "fire", "dismiss")) == []
    dismissal = read_history(shop, "CUP-1")[0]
    give(shop, "more.csv", review_rows(FIRES[2:3], 2), product="CUP-1")
    assert (cup(shop).verdict, warnings(cup(shop))) == ("test", [("fire", 1)])
    undo(shop, dismissal.id)
    assert cup(shop).verdict == "stop"


def test_dismissing_the_accounts_lifts_the_stop_that_they_made(shop):
    cup_on_test(shop)
    give(shop, "CUP-1/reviews.csv", review_rows(FIRES) + review_rows([""] * 90, 5))
    assert cup(shop).verdict == "stop"
    assert rule_on_hazard(shop, "CUP-1", "fire", "dismiss").verdict == "test"


def test_what_the_seller_has_not_seen_is_not_dismissed(shop):
    cup_with_a_warning(shop)
    with pytest.raises(BadInput, match="2 people now tell of"):
        rule_on_hazard(shop, "CUP-1", "fire", "dismiss", authors_seen=1)
    with pytest.raises(NotFound, match="no warning of"):
        rule_on_hazard(shop, "CUP-1", "leak", "confirm")


def test_the_command_that_a_report_names_settles_its_warning(shop):
    cup_with_a_warning(shop)
    cup(shop)
    assert "xuanpin hazard CUP-1 fire --confirm" in " ".join(cli("show", "CUP-1").stdout.split())
    assert (
        cli("hazard", "CUP-1", "fire").exit_code
        == cli("hazard", "CUP-1", "fire", "--confirm", "--dismiss").exit_code
        == 2
    )
    assert cli("hazard", "CUP-1", "fire", "--dismiss").exit_code == 0
    assert warnings(cup(shop)) == []
    assert "排除" in cli("history").stdout
