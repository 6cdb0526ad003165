import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from itertools import count, permutations

import pytest
from pydantic import SecretStr
from sqlalchemy.exc import IntegrityError

import xuanpin_risk.negotiation.team
from shops import CUP, MAT, cli, cli_json, give, give_rivals, note_rows
from xuanpin.alerts.service import record
from xuanpin.crises import store as crises
from xuanpin.crises.service import (
    close_crisis,
    get_crisis,
    list_crises,
    open_crisis,
    record_event,
    report_crisis,
    resolve,
)
from xuanpin.reports import reassess
from xuanpin.reports import store as reports
from xuanpin.reports import update as analysis
from xuanpin.reports.edits import edit_product
from xuanpin.reports.service import get_report
from xuanpin.reports.update import current_report
from xuanpin_contracts.crisis import CrisisEvent
from xuanpin_contracts.errors import BadInput, NotFound

GRAVE = "近两小时多了127篇负面笔记，很多人说漏液、发热，还有3位万粉博主发了视频"
MILD = "今天新增5篇负面笔记，吐槽包装不好看"
OLDER = {"ago": timedelta(days=25), "over": timedelta(days=22)}


def stock(shop, negative=4, positive=36, **figures):
    give(shop, "candidates.csv", [CUP | {"stock": 500} | figures, MAT])
    give_rivals(shop, "CUP-1")
    rows = note_rows("随行杯", negative, "negative", **OLDER) + note_rows("随行杯", positive, "positive", **OLDER)
    give(shop, "notes.csv", rows)
    return current_report(shop, "CUP-1")


def unsettled(shop):
    with shop.database.read() as connection:
        return sorted(reports.awaiting_reassessment(connection))


def once_after(monkeypatch, module, name, interruption):
    """Runs `interruption` when the function next returns, before its caller goes on."""
    original = getattr(module, name)

    def interrupted(*args, **kwargs):
        monkeypatch.setattr(module, name, original)
        result = original(*args, **kwargs)
        interruption()
        return result

    monkeypatch.setattr(module, name, interrupted)


@pytest.mark.slow
def test_six_points_of_negative_share_cost_three_of_margin(shop):
    before = stock(shop, negative=223, positive=777, cost=30.7)
    report_crisis(shop, "CUP-1", "差评变多了", negative_ratio=0.287)
    after = current_report(shop, "CUP-1")
    assert before.sentiment.negative_ratio == 0.223
    assert [round(report.profit.net_profit_margin, 3) for report in (before, after)] == [0.125, 0.093]
    priced = after.reassessment.transcript[2].says[0]
    assert priced.params["margin"] == after.profit.net_profit_margin


def test_a_crisis_stops_sales_holds_and_recovers(each_database, shop):
    before = stock(shop)
    crisis = report_crisis(shop, "CUP-1", GRAVE).crisis
    assert (crisis.status, unsettled(shop)) == ("pending", ["CUP-1"])
    after = current_report(shop, "CUP-1")
    assert (after.version, after.kind, after.verdict) == (3, "reassessment", "stop")
    assert (get_crisis(shop, crisis.id).status, unsettled(shop)) == ("open", [])

    assert len(report_crisis(shop, "CUP-1", f" {GRAVE} ").crisis.events) == 1
    assert current_report(shop, "CUP-1") == current_report(shop, "CUP-1") == after

    report_crisis(shop, "CUP-1", MILD)
    later = current_report(shop, "CUP-1").reassessment
    assert (later.severity, later.negative_notes, later.actions[0]) == ("critical", 127, "stop_sale")
    assert (later.previous_margin, later.previous_verdict) == (before.profit.net_profit_margin, "test")

    assert resolve(shop, "CUP-1") == list_crises(shop).items[0]
    assert unsettled(shop) == ["CUP-1"]
    recovered = current_report(shop, "CUP-1")
    assert (recovered.kind, recovered.verdict, recovered.profit) == ("recovery", "test", before.profit)

    again = report_crisis(shop, "CUP-1", GRAVE, at=datetime.now(UTC)).crisis
    assert again.id != crisis.id and close_crisis(shop, crisis.id, "resolved").status == "resolved"
    assert current_report(shop, "CUP-1").verdict == "stop"


def test_further_notes_add_and_a_restated_total_does_not(shop):
    def after(text):
        report_crisis(shop, "CUP-1", text)
        risk = current_report(shop, "CUP-1").reassessment
        return risk.negative_notes, risk.severity

    stock(shop)
    assert after("今天有60篇差评") == (60, "serious")
    assert after("又多了50篇") == after("又多了50篇") == after("现在一共110篇差评") == (110, "critical")


def test_notes_that_arrive_during_a_crisis_move_its_share_and_margin(each_database, shop):
    stock(shop)
    report_crisis(shop, "CUP-1", "包装有点丑")
    first = current_report(shop, "CUP-1")
    for _ in range(2):
        give(shop, "more.csv", note_rows("随行杯", 10, "negative", says="失望", prefix="more", **OLDER))
        later = current_report(shop, "CUP-1")
    assert (later.version, later.reassessment.severity) == (first.version + 1, "minor")
    assert later.reassessment.negative_ratio == later.sentiment.negative_ratio == 0.28
    assert first.profit.net_profit_margin - later.profit.net_profit_margin == pytest.approx(0.04, abs=0.0001)


def test_the_sellers_share_stands_whatever_trickles_in(shop):
    stock(shop)
    report_crisis(shop, "CUP-1", negative_ratio=0.15)
    current_report(shop, "CUP-1")
    give(shop, "more.csv", note_rows("随行杯", 10, "negative", says="失望", prefix="more", **OLDER))
    assert current_report(shop, "CUP-1").reassessment.negative_ratio == 0.15


def test_three_authors_who_name_a_hazard_stop_sales_without_a_burst(each_database, shop):
    stock(shop)
    fires = note_rows("随行杯", 3, "negative", ago=timedelta(days=3), over=timedelta(days=3), says="用着用着起火了")
    give(shop, "two.csv", fires[:2])
    assert current_report(shop, "CUP-1").verdict == "test"
    give(shop, "three.csv", fires)
    assert current_report(shop, "CUP-1").verdict == "stop"
    resolve(shop, "CUP-1")
    give(shop, "more.csv", note_rows("随行杯", 1, "positive", says="真好用", ago=timedelta(hours=1)))
    assert current_report(shop, "CUP-1").kind == "recovery"


@pytest.mark.parametrize("figures", [{}, {"cost": ""}, {"price_th": ""}, {"cost": "", "price_th": "", "weight_g": ""}])
def test_a_crisis_needs_no_notes_quote_or_price(shop, figures):
    give(shop, "candidates.csv", [CUP | {"stock": 5} | figures])
    for text in ("今天40篇差评", GRAVE):
        shown = cli("crisis", "CUP-1", text)
        assert shown.exit_code == 0 and "紧急重评" in shown.stdout
    stopped = get_report(shop, "CUP-1")
    assert (stopped.verdict, stopped.reassessment.negative_ratio) == ("stop", None)
    assert [cli("crisis", "CUP-1", "--resolve").exit_code for _ in range(2)] == [0, 2]


def test_a_product_with_no_report_is_still_compared_with_itself_without_the_crisis(shop):
    give(shop, "candidates.csv", [CUP])
    report_crisis(shop, "CUP-1", GRAVE)
    during = current_report(shop, "CUP-1").reassessment
    resolve(shop, "CUP-1")
    after = current_report(shop, "CUP-1")
    assert (during.previous_verdict, during.previous_margin) == (after.verdict, after.profit.net_profit_margin)


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_a_quote_notes_and_a_crisis_give_the_same_advice_in_any_order(shop, order):
    give(shop, "candidates.csv", [CUP | {"stock": 500, "monthly_units": 50, "cost": ""}])
    notes = note_rows("随行杯", 4, "negative", **OLDER) + note_rows("随行杯", 36, "positive", **OLDER)
    steps = [
        lambda: edit_product(shop, "CUP-1", {"cost": "10"}),
        lambda: give(shop, "notes.csv", notes),
        lambda: report_crisis(shop, "CUP-1", negative_notes=40),
    ]
    for step in order:
        steps[step]()
        report = current_report(shop, "CUP-1")
    risk = report.reassessment
    assert (risk.actions[0], risk.baseline_ratio) == ("discount", 0.1)
    assert risk.negative_ratio == pytest.approx(0.3)
    assert risk.previous_margin == report.profit.margin_before_reserve


def test_a_discount_is_withdrawn_once_it_would_lose_money_above_a_tax_threshold(shop):
    give(shop, "candidates.csv", [{"sku": "CAM-1", "cost": 300, "weight_g": 100, "price_my": 700, "stock": 50}])
    edit_product(shop, "CAM-1", {"monthly_units": "5"})
    report_crisis(shop, "CAM-1", negative_notes=40)
    assert current_report(shop, "CAM-1").reassessment.discount >= 0.05
    discount = edit_product(shop, "CAM-1", {"cost": "430"}).reassessment.discount or 0
    priced = cli_json(
        "profit", "--card", "shopee-my", "--price", 700 * (1 - discount), "--cost", 430, "--weight", "100g"
    )
    assert not discount or float(priced["net_profit"]["amount"]) >= 0


def test_a_stop_is_stored_and_its_alert_queued_before_any_framework_or_model(shop, monkeypatch):
    stock(shop)
    shop.settings = shop.settings.model_copy(update={"wecom_url": SecretStr("http://127.0.0.1:9/hook")})
    report_crisis(shop, "CUP-1", GRAVE)
    for module in ("xuanpin_pipelines.crew", "xuanpin_risk.negotiation.team"):
        monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ImportError):
        current_report(shop, "CUP-1")
    stop = get_report(shop, "CUP-1")
    assert (stop.verdict, stop.outdated, stop.reassessment.hazards) == ("stop", True, ("leak", "overheating"))
    assert [alert.message.event for alert in record(shop, 10)] == ["crisis.opened"]


def test_a_stop_is_published_though_events_never_cease(shop, monkeypatch):
    stock(shop)
    report_crisis(shop, "CUP-1", GRAVE)
    usual, counts = analysis.save, count(200)

    def save(*args):
        report_crisis(shop, "CUP-1", negative_notes=next(counts))
        return usual(*args)

    monkeypatch.setattr(analysis, "save", save)
    report = current_report(shop, "CUP-1")
    assert (report.verdict, report.outdated, bool(report.reassessment.transcript)) == ("stop", True, True)


def test_a_different_answer_from_the_proxy_gives_a_different_stored_report(shop, monkeypatch):
    def reassessed():
        report_crisis(shop, "CUP-1", "今天多了40篇差评", at=datetime.now(UTC))
        actions = get_report(shop, "CUP-1", current_report(shop, "CUP-1").version).reassessment.actions
        resolve(shop, "CUP-1")
        return actions

    stock(shop, monthly_units=50)
    assert "discount" in reassessed()
    monkeypatch.setattr(reassess.Stages, "price", lambda *args, **kwargs: None)
    assert "discount" not in reassessed()


def test_a_changed_threshold_grades_an_open_crisis_again(shop):
    stock(shop)
    report_crisis(shop, "CUP-1", negative_notes=12)
    assert current_report(shop, "CUP-1").reassessment.severity == "minor"
    shop.settings = shop.settings.model_copy(update={"serious_notes": 10})
    assert current_report(shop, "CUP-1").reassessment.severity == "serious"


def test_a_run_that_a_reassessment_overtakes_does_not_wash_it_out(each_database, shop, monkeypatch):
    stock(shop)
    give(shop, "candidates.csv", [CUP | {"cost": 11}])
    once_after(
        monkeypatch,
        analysis,
        "by_the_crew",
        lambda: (report_crisis(shop, "CUP-1", GRAVE), current_report(shop, "CUP-1")),
    )
    assert current_report(shop, "CUP-1").verdict == get_report(shop, "CUP-1").verdict == "stop"


def test_an_event_that_joins_during_a_negotiation_is_not_lost(each_database, shop, monkeypatch):
    stock(shop)
    report_crisis(shop, "CUP-1", MILD)
    once_after(monkeypatch, xuanpin_risk.negotiation.team, "negotiate", lambda: report_crisis(shop, "CUP-1", GRAVE))
    assert current_report(shop, "CUP-1").outdated and unsettled(shop) == ["CUP-1"]
    assert current_report(shop, "CUP-1").verdict == "stop"


def test_a_crisis_resolved_during_its_negotiation_leaves_no_adjustment(each_database, shop, monkeypatch):
    before = stock(shop)
    report_crisis(shop, "CUP-1", MILD)
    once_after(monkeypatch, xuanpin_risk.negotiation.team, "negotiate", lambda: resolve(shop, "CUP-1"))
    assert current_report(shop, "CUP-1") == before and list_crises(shop).items[0].adjustment is None


@pytest.mark.parametrize(
    ("module", "step"),
    [(analysis, "publish_stop"), (analysis, "negotiated"), (analysis, "by_the_crew"), (crises, "record_adjustment")],
)
def test_dying_at_any_step_still_gives_one_stop_and_one_negotiated_version(shop, monkeypatch, module, step):
    stock(shop)
    report_crisis(shop, "CUP-1", MILD)
    current_report(shop, "CUP-1")
    report_crisis(shop, "CUP-1", GRAVE)
    once_after(monkeypatch, module, step, sys.exit)
    with pytest.raises(SystemExit):
        current_report(shop, "CUP-1")
    assert unsettled(shop) == ["CUP-1"]
    after = current_report(shop, "CUP-1")
    assert (after.version, after.verdict, unsettled(shop)) == (4, "stop", [])


@pytest.mark.slow
def test_processes_that_hear_the_same_event_at_once_make_one_crisis_and_one_reassessment(each_database, shop):
    stock(shop)
    command = [sys.executable, "-c", "from xuanpin.cli import main; main()", "crisis", "CUP-1", GRAVE, "--json"]
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda _: subprocess.run(command, capture_output=True, check=False), range(2)))
    assert [run.returncode for run in runs] == [0, 0], runs
    (crisis,) = list_crises(shop).items
    assert (len(crisis.events), crisis.status, get_report(shop, "CUP-1").version) == (1, "open", 3)


def test_events_heard_at_once_all_join_one_crisis(each_database, shop):
    give(shop, "candidates.csv", [CUP])
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: record_event(shop, "CUP-1", CrisisEvent(negative_notes=n // 2)), range(16)))
    (crisis,) = list_crises(shop).items
    assert sorted(event.negative_notes for event in crisis.events) == list(range(8))
    with pytest.raises(IntegrityError), shop.database.write() as connection:
        crises.add(connection, crisis.model_copy(update={"id": "second"}))


def test_fields_override_the_sentence_and_add_hazards(shop):
    give(shop, "candidates.csv", [CUP])
    (event,) = report_crisis(shop, "CUP-1", "两小时20篇差评说漏液", negative_notes=50, hazards=["fire"]).crisis.events
    assert (event.negative_notes, event.window_hours, event.hazards) == (50, 2, ("leak", "fire"))


@pytest.mark.parametrize(
    "fields",
    [
        {},
        {"window_hours": 2},
        {"negative_ratio": 1.2},
        {"negative_ratio": float("nan")},
        {"negative_notes": -1},
        {"hazards": ["ugly"]},
        {"text": MILD, "window_hours": 1e300},
        {"text": MILD, "started_at": datetime(2999, 1, 1, tzinfo=UTC)},
        {"text": MILD, "started_at": datetime(2026, 1, 1)},  # noqa: DTZ001
    ],
)
def test_impossible_fields_are_refused(shop, fields):
    give(shop, "candidates.csv", [CUP])
    with pytest.raises(BadInput):
        report_crisis(shop, "CUP-1", **fields)
    assert open_crisis(shop, "CUP-1") is None


def test_crises_are_listed_newest_first_in_pages(each_database, shop):
    give(shop, "candidates.csv", [CUP, MAT])
    ids = []
    for product_id in ("CUP-1", "MAT-1", "CUP-1"):
        report_crisis(shop, product_id, negative_notes=40, at=datetime.now(UTC))
        ids.insert(0, resolve(shop, product_id).id)
    first = list_crises(shop, limit=2)
    second = list_crises(shop, limit=2, cursor=first.next)
    assert ([crisis.id for crisis in first.items + second.items], second.next) == (ids, None)
    assert [crisis.id for crisis in list_crises(shop, product_id="MAT-1").items] == [ids[1]]
    assert list_crises(shop, status="open").items == []
    with pytest.raises(BadInput):
        list_crises(shop, cursor="nonsense")
    with pytest.raises(NotFound):
        get_crisis(shop, "nonsense")


@pytest.mark.slow
def test_the_command_shows_what_it_understood_and_resolves(shop):
    stock(shop)
    shown = cli("crisis", "CUP-1", GRAVE)
    assert "2 小时内、127 篇负面笔记、3 位大博主、安全问题（漏液、发热）" in shown.stderr
    assert "紧急重评" in shown.stdout
    assert cli_json("crisis", "CUP-1", "--resolve")["kind"] == "recovery"
    assert "没读懂" in cli("crisis", "CUP-1", "感觉不太对").stderr
    assert cli_json("crisis", "CUP-1", "--negative-ratio", "28.7%")["reassessment"]["negative_ratio"] == 0.287


@pytest.mark.parametrize(
    "arguments",
    [
        ("NOPE", GRAVE),
        ("NOPE", "--resolve"),
        ("CUP-1",),
        ("CUP-1", " "),
        ("CUP-1", "--resolve"),
        ("CUP-1", GRAVE, "--resolve"),
        ("CUP-1", GRAVE, "--negative-ratio", "-0.2"),
        ("CUP-1", GRAVE, "--negative-ratio", "128%"),
        ("CUP-1", GRAVE, "--negative-ratio", "high"),
    ],
)
def test_bad_input_exits_2_and_changes_nothing(shop, arguments):
    before = stock(shop)
    result = cli("crisis", *arguments)
    assert result.exit_code == 2 and result.stderr and not result.stdout
    assert list_crises(shop).items == [] and get_report(shop, "CUP-1") == before
