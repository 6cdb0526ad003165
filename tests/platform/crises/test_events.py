"""Events in any order, told twice, corrected and withdrawn."""

from datetime import UTC, datetime, timedelta
from itertools import count

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pydantic import SecretStr
from sqlalchemy import update

from shops import CUP, cli, cli_json, give, give_rivals
from xuanpin.alerts.service import record
from xuanpin.crises import events, service
from xuanpin.crises.events import understand
from xuanpin.crises.service import close_crisis, correct_crisis, list_crises, open_crisis, report_crisis, resolve
from xuanpin.crises.tables import crises
from xuanpin.reports.update import current_report
from xuanpin_contracts.errors import BadInput, Stale

FIRE = "有买家说充电时起火了"
START = datetime.now(UTC) - timedelta(days=1)


@pytest.fixture
def before(shop):
    give(shop, "candidates.csv", [CUP | {"stock": 500, "monthly_units": 200, "goods": "general"}])
    give_rivals(shop, "CUP-1")
    return current_report(shop, "CUP-1")


@pytest.fixture
def wait(monkeypatch):
    def later_by(**time):
        class Later(datetime):
            @classmethod
            def now(cls, zone):
                return datetime.now(zone) + timedelta(**time)

        for module in (service, events):
            monkeypatch.setattr(module, "datetime", Later)

    return later_by


def notes_after(shop, text, **fields):
    report_crisis(shop, "CUP-1", text, **fields)
    return current_report(shop, "CUP-1").reassessment.negative_notes


figures = st.one_of(
    st.fixed_dictionaries({"negative_notes": st.integers(1, 90), "further": st.booleans()}),
    st.fixed_dictionaries({"returns": st.integers(1, 30), "orders": st.just(90), "further": st.booleans()}),
    st.fixed_dictionaries({"negative_ratio": st.sampled_from([0.1, 0.3, 0.6])}),
    st.sampled_from([{"hazards": ["fire"]}, {"hazards": ["leak"]}, {"points": 3}, {"influencers": 3}]),
)
dated = st.builds(lambda fields, hour: fields | {"at": START + timedelta(hours=hour)}, figures, st.integers(0, 5))
_products = count()


@pytest.mark.slow
@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(dated, min_size=2, max_size=5), st.data())
def test_any_order_and_repetition_of_the_same_events_gives_the_same_report(shop, told, data):
    def report_after(deliveries):
        sku = f"P{next(_products)}"
        give(shop, f"{sku}.csv", [CUP | {"sku": sku, "stock": 900, "monthly_units": 100}])
        for number, fields in enumerate(deliveries):
            report_crisis(shop, sku, **fields)
            if number == 0:
                current_report(shop, sku)
        own = dict.fromkeys(("product_id", "version", "created_at", "changes", "sources", "searches"), True)
        return current_report(shop, sku).model_dump(exclude=own | {"reassessment": {"crisis_id"}})

    again = data.draw(st.lists(st.sampled_from(told), max_size=3))
    assert report_after(told) == report_after(data.draw(st.permutations(told + again)))


def test_another_fifty_adds_when_told_later_and_not_when_delivered_again(shop, before, wait):
    assert notes_after(shop, "又多了50篇差评") == notes_after(shop, "又多了50篇差评") == 50
    assert notes_after(shop, "今天有60篇差评") == 110
    wait(hours=1)
    assert notes_after(shop, "又多了50篇差评") == 160


def test_a_late_duplicate_does_not_reopen_a_resolved_crisis(each_database, shop, before, wait):
    first = report_crisis(shop, "CUP-1", FIRE).crisis
    resolve(shop, "CUP-1")
    wait(hours=3)
    late = report_crisis(shop, "CUP-1", FIRE)
    assert (late.repeated, late.crisis.id, open_crisis(shop, "CUP-1")) == (True, first.id, None)
    wait(days=2)
    assert report_crisis(shop, "CUP-1", FIRE).crisis.id != first.id


def test_the_command_says_that_it_reopened_nothing_and_how_to(shop, before):
    cli_json("crisis", "CUP-1", FIRE)
    cli_json("crisis", "CUP-1", "--resolve")
    assert "--again" in cli("crisis", "CUP-1", FIRE).stderr and open_crisis(shop, "CUP-1") is None
    assert cli_json("crisis", "CUP-1", FIRE, "--again")["verdict"] == "stop"


@pytest.mark.parametrize(("late", "reopens"), [("两小时45条差评", False), ("两小时300条差评", True), (FIRE, True)])
def test_an_event_from_before_the_close_reopens_only_if_it_is_worse(shop, before, late, reopens):
    report_crisis(shop, "CUP-1", "两小时40条差评")
    resolve(shop, "CUP-1")
    report_crisis(shop, "CUP-1", late, at=START)
    assert bool(current_report(shop, "CUP-1").reassessment) == reopens


def test_a_correction_lifts_a_stop_and_the_team_hears_of_each_turn(each_database, shop, before):
    shop.settings = shop.settings.model_copy(update={"wecom_url": SecretStr("http://127.0.0.1:9/hook")})
    crisis = report_crisis(shop, "CUP-1", FIRE).crisis
    assert current_report(shop, "CUP-1").verdict == "stop"
    correct_crisis(shop, crisis.id, understand(shop.settings, "今天3条差评"))
    corrected = current_report(shop, "CUP-1")
    assert (corrected.verdict, corrected.reassessment.hazards) == ("test", ())
    assert report_crisis(shop, "CUP-1", FIRE).repeated
    report_crisis(shop, "CUP-1", "厂家发了召回通知")
    assert current_report(shop, "CUP-1").verdict == "stop"
    close_crisis(shop, crisis.id, "withdrawn")
    after = current_report(shop, "CUP-1")
    assert (after.kind, after.verdict, after.profit, after.reassessment) == ("selection", "test", before.profit, None)
    heard = [alert.message.event.removeprefix("crisis.") for alert in reversed(record(shop, 10))]
    assert heard == ["opened", "corrected", "escalated", "withdrawn"]
    assert report_crisis(shop, "CUP-1", "厂家发了召回通知").crisis.status == "pending"


def test_an_earlier_event_can_be_corrected_and_keeps_its_place_in_time(shop, before):
    crisis = report_crisis(shop, "CUP-1", "今天600条差评").crisis
    assert notes_after(shop, "又多了50条") == 650
    correct_crisis(shop, crisis.id, understand(shop.settings, "今天60条差评"), number=1)
    assert current_report(shop, "CUP-1").reassessment.negative_notes == 110
    with pytest.raises(BadInput):
        correct_crisis(shop, crisis.id, understand(shop.settings, FIRE), number=1)


def test_nobody_closes_or_overwrites_what_they_have_not_seen(each_database, shop, before):
    seen = report_crisis(shop, "CUP-1", "今天40条差评").crisis
    report_crisis(shop, "CUP-1", FIRE)
    for status in ("resolved", "withdrawn"):
        with pytest.raises(Stale):
            close_crisis(shop, seen.id, status, seen.revision)
    with pytest.raises(Stale):
        correct_crisis(shop, seen.id, understand(shop.settings, "今天4条差评"), revision=seen.revision)
    assert current_report(shop, "CUP-1").verdict == "stop"


def test_a_closed_crisis_says_what_it_cost(shop, before):
    report_crisis(shop, "CUP-1", FIRE)
    current_report(shop, "CUP-1")
    with shop.database.write() as connection:
        connection.execute(update(crises).values(opened_at=datetime.now(UTC) - timedelta(days=15)))
    half_a_month = 100 * float(before.profit.net_profit_cny.amount)
    assert float(resolve(shop, "CUP-1").cost.amount) == pytest.approx(half_a_month, rel=0.01)


def test_a_dry_run_gives_the_report_that_would_follow_and_stores_nothing(shop, before):
    foreseen = cli_json("crisis", "CUP-1", "80单里有12单退货", "--dry-run")
    assert (foreseen["version"], list_crises(shop).items, current_report(shop, "CUP-1")) == (None, [], before)
    stored = cli_json("crisis", "CUP-1", "80单里有12单退货")
    for report in (foreseen, stored):
        del report["reassessment"]["crisis_id"]
    assert (foreseen["verdict"], foreseen["reassessment"]) == ("watch", stored["reassessment"])
    assert cli_json("crisis", "CUP-1", "--correct", "--returns", 1, "--dry-run")["verdict"] == "test"
    assert current_report(shop, "CUP-1").verdict == "watch"


@pytest.mark.parametrize(
    ("arguments", "verdict", "kinds"),
    [
        (["差评刷屏了"], "watch", ["unclear"]),
        (["差评刷屏了", "--count", 4], "test", ["complaints"]),
        (["有个孩子用完进了ICU", "--count", 4], "watch", ["unclear", "complaints"]),
        (["3条差评说杯盖漏水", "--kind", "complaints"], "test", ["complaints"]),
        (["--kind", "delisting", "--points", 3], "stop", ["delisting", "penalty"]),
        (["--hazard", "fire"], "stop", ["hazard"]),
    ],
)
def test_fields_overrule_the_sentence(shop, before, arguments, verdict, kinds):
    report = cli_json("crisis", "CUP-1", *arguments)
    assert (report["verdict"], report["reassessment"]["kinds"]) == (verdict, kinds)


@pytest.mark.parametrize(
    "arguments",
    [
        ["--correct", "--count", 4],
        ["--withdraw"],
        ["--withdraw", "--resolve"],
        ["--kind", "rumour"],
        ["--returns", 9, "--orders", 8],
        ["--count", "many"],
        ["--count", 4, "--hours", 0],
    ],
)
def test_what_cannot_be_done_exits_2_and_stores_nothing(shop, before, arguments):
    assert cli("crisis", "CUP-1", *arguments).exit_code == 2 and list_crises(shop).items == []
