"""What a report fetches, what it reuses, and what it says when a source fails."""

import os
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from fake_model import FAN_WORDS
from fake_sources import HANG, ROBOT_CHECK, Answer, Post, Product
from live_cases import ASIN, FAN, PRAISE, burst, let_time_pass, notices, posts, report_on, row_counts
from shops import CUP, cli, cli_json, give, note_rows, write_table
from xuanpin.crises.service import report_crisis
from xuanpin.evidence.service import import_paths
from xuanpin.locales.words import Words
from xuanpin.ops.sources import source_states
from xuanpin.reports.supposing import what_if
from xuanpin.reports.update import current_report, update_report
from xuanpin.runs.service import for_each_product
from xuanpin_contracts.deadline import Deadline
from xuanpin_pipelines.files.options import ReadOptions

KEYLESS = {"keepa_api_key": None, "serpapi_api_key": None, "tikhub_api_key": None}
LONG_AGO = datetime.now(UTC) - timedelta(days=9)


def give_old_export(shop, tmp_path, asins):
    rows = [{"ASIN": asin, "商品标题": "Fan", "价格($)": 20, "评分数": 5, "月销量": 9} for asin in asins]
    path = write_table(tmp_path / "export.csv", rows)
    os.utime(path, (LONG_AGO.timestamp(),) * 2)
    return import_paths(shop, [path], ReadOptions()).products


def said(report):
    return " ".join(map(Words("en"), report.warnings))


def state_of(shop, name):
    return next(state for state in source_states(shop) if state.name == name)


def test_every_source_feeds_the_report_once_and_an_unchanged_product_runs_no_crew(
    each_database, online, sources, no_crew
):
    found = sources.notes[FAN["keyword"]] = posts(FAN["keyword"], 35) + posts("别家风扇", 5)
    found[0].likes = 900
    sources.comments[found[0].id] = [Post("c1", PRAISE, datetime.now(UTC) - timedelta(days=2))]
    shop = online()
    give(shop, "sheet.csv", [FAN])
    report = report_on(shop)
    assert (report.version, report.listing.recent_review_growth, notices(report)) == (1, 100, set())
    assert [(t.country, t.direction, t.regions[0].region) for t in report.trends] == [("TH", "rising", "North")]
    assert (report.sentiment.scope, report.sentiment.note_count, report.sentiment.comment_count) == ("product", 35, 1)
    assert float(report.profit.exchange_rate) == 4.6
    calls = len(sources.calls())
    no_crew()
    assert (report_on(online()), len(sources.calls())) == (report, calls)


@pytest.mark.slow
def test_a_stale_answer_is_fetched_again_and_takes_the_place_of_the_old(online, sources):
    sources.notes[FAN["keyword"]] = posts(FAN["keyword"], 15)
    shop = online()
    give(shop, "sheet.csv", [FAN | {"asin": "", "sku": "FAN-1"}])
    update_report(shop, "FAN-1", fetch=True)
    rows, calls = row_counts(shop), len(sources.calls())
    let_time_pass(shop, days=8)
    update_report(shop, "FAN-1", fetch=True)
    assert (row_counts(shop), len(sources.calls())) == (rows | {"xp_reports": 2}, 2 * calls)


def test_fresh_imports_spare_the_fetch(online, sources):
    shop = online()
    give(shop, "sheet.csv", [FAN])
    give(shop, "export.csv", [{"ASIN": ASIN, "商品标题": "Fan", "价格($)": 20, "评分数": 5, "月销量": 9}])
    give(shop, "notes.csv", note_rows(FAN["keyword"], 3, "positive", ago=timedelta(hours=9), over=timedelta(hours=3)))
    weeks = [{"Time": f"{LONG_AGO - timedelta(weeks=n):%Y-%m-%d}", FAN_WORDS["th"]: 50} for n in range(20, -1, -1)]
    give(shop, "time_series_TH_20260101-0000_20260601-0000.csv", weeks)
    assert report_on(shop).trends
    assert {call.source for call in sources.calls()} == {"rates"}


def test_nothing_found_is_said_and_not_paid_for_again(online, sources):
    shop = online()
    give(shop, "sheet.csv", [FAN | {"asin": "B0UNKNOWN1", "keyword_th": "ไม่มี"}])
    report = report_on(shop, "B0UNKNOWN1")
    assert notices(report) == {("live.not_fetched", what) for what in ("listing", "trend", "notes")}
    calls = len(sources.calls())
    for _ in range(2):
        let_time_pass(shop, hours=6)
        assert (report_on(shop, "B0UNKNOWN1").version, len(sources.calls())) == (
            1,
            calls + 1,
        )  # One more for the trend.


def test_a_trend_that_serpapi_missed_in_passing_is_there_hours_later(online, sources):
    shop = online()
    give(shop, "sheet.csv", [FAN])
    empty = {
        "search_metadata": {"status": "Success"},
        "error": "Google Trends hasn't returned any results for this query.",
    }
    sources.fail("serpapi", Answer(body=empty))
    assert not report_on(shop).trends
    let_time_pass(shop, hours=3)
    assert report_on(shop).trends


def test_a_failing_source_falls_back_to_dated_evidence_in_one_version_until_it_mends(online, sources, tmp_path):
    shop = online()
    give_old_export(shop, tmp_path, [ASIN])
    sources.fail("keepa", Answer(400), Answer(404))
    report = report_on(shop)
    assert f"the data of {Words('en').show(LONG_AGO, 'day')} is used (Keepa: the call failed (HTTP 400))" in said(
        report
    )
    assert (report.listing.monthly_sales, report_on(online()).version, len(sources.calls("keepa"))) == (9, 1, 1)
    let_time_pass(shop, minutes=20)
    assert (report_on(shop).version, "404" in Words("en")(state_of(shop, "Keepa").last_error)) == (1, True)
    let_time_pass(shop, minutes=20)
    mended = report_on(shop)
    assert (mended.listing.monthly_sales, notices(mended), state_of(shop, "Keepa").last_error) == (2000, set(), None)


def test_a_corrected_key_is_tried_at_once(online):
    shop = online(keepa_api_key="mistyped")
    give(shop, "sheet.csv", [{"asin": ASIN}])
    assert "XUANPIN_KEEPA_API_KEY" in said(report_on(shop))
    assert report_on(online()).listing


@pytest.mark.slow
def test_a_hanging_source_costs_neither_the_report_nor_what_was_fetched(online, sources, monkeypatch):
    monkeypatch.setattr("xuanpin.reports.update.Deadline", lambda seconds: Deadline(3))
    shop = online(run_seconds=100)
    give(shop, "sheet.csv", [FAN])
    sources.fail("serpapi", HANG)
    report = report_on(shop)
    assert (report.listing.monthly_sales, ("live.not_fetched", "trend") in notices(report)) == (2000, True)


def test_offline_what_ifs_and_crises_fetch_nothing(online, open_shop, sources):
    offline = open_shop(**sources.settings())
    give(offline, "sheet.csv", [FAN])
    update_report(offline, ASIN, fetch=True)
    shop = online()
    what_if(shop, ASIN, cards=["shopee-th"])
    report_crisis(shop, ASIN, negative_ratio=0.4)
    assert (current_report(shop, ASIN).kind, sources.calls()) == ("reassessment", [])
    assert report_on(shop).listing


@pytest.mark.slow
def test_the_daily_cap_holds_across_workers(each_database, online, sources):
    asins = [f"B0FAKE01{number:02}" for number in range(8)]
    sources.products |= dict.fromkeys(asins, Product("Fan"))
    workers = [online(paid_calls_per_day=3) for _ in range(4)]
    give(workers[0], "sheet.csv", [{"asin": asin} for asin in asins])
    with ThreadPoolExecutor(8) as pool:
        reports = list(pool.map(report_on, workers * 2, asins))
    assert (len(sources.calls("keepa")), state_of(workers[0], "Keepa").calls_today) == (3, 3)
    assert sum("XUANPIN_PAID_CALLS_PER_DAY" in said(report) for report in reports) == 5


def test_variants_that_share_their_words_pay_once(online, sources):
    sources.notes[FAN["keyword"]] = posts(FAN["keyword"], 5)
    shop = online()
    ids = give(shop, "sheet.csv", [FAN | {"asin": "", "sku": f"FAN-{n}"} for n in range(6)]).products
    assert all(outcome.result.trends for outcome in for_each_product(shop, ids, lambda one: report_on(shop, one)))
    searches = [call for call in sources.calls("tikhub") if call.path.endswith("search_notes")]
    assert (len(sources.calls("serpapi")), len(searches), len(sources.calls("rates"))) == (2, 1, 1)
    assert len(sources.calls("tikhub")) == 1 + 2


@pytest.mark.slow
def test_a_keyless_export_fetches_no_page_and_waits_for_dead_rates_once(online, sources, tmp_path, monkeypatch):
    monkeypatch.setattr("xuanpin.evidence.rates.WAIT_SECONDS", 1)
    sources.fail("rates", HANG)
    ids = give_old_export(online(**KEYLESS), tmp_path, [f"B0FAKE{number:04}" for number in range(100)])
    for shop in (online(**KEYLESS), online(**KEYLESS)):
        outcomes = list(for_each_product(shop, ids, lambda one, shop=shop: report_on(shop, one)))
    assert {(o.result.version, *notices(o.result)) for o in outcomes} == {(1, ("live.fell_back", "rates"))}
    assert [call.source for call in sources.calls()] == ["rates"]


def test_without_a_key_only_a_short_queue_of_pages_is_fetched(online, sources, monkeypatch):
    monkeypatch.setattr("xuanpin.infra.outbound.PAGE_QUEUE_SECONDS", 0.002)
    asins = [f"B0FAKE01{number:02}" for number in range(6)]
    sources.products |= dict.fromkeys(asins, Product("Fan"))
    shop = online(**KEYLESS)
    give(shop, "sheet.csv", [{"asin": asin} for asin in asins])
    reports = [report_on(shop, asin) for asin in asins]
    assert [bool(report.listing) for report in reports] == [True] * 2 + [False] * 4
    assert "import an export" in said(reports[-1])


def test_a_blocked_page_says_so_and_names_the_import_route(online, sources):
    shop = online(**KEYLESS)
    give(shop, "sheet.csv", [{"asin": ASIN}])
    sources.fail("amazon", Answer(body=ROBOT_CHECK))
    warning = said(report_on(shop))
    assert "blocked" in warning and "import" in warning


def test_a_source_that_keeps_failing_is_rested(online, sources):
    shop = online()
    ids = give(shop, "sheet.csv", [{"asin": f"B0FAKE01{number:02}"} for number in range(6)]).products
    sources.fail("keepa", *[Answer(400)] * 6)
    assert all("HTTP 400" in said(report_on(shop, asin)) for asin in ids)
    assert len(sources.calls("keepa")) == 3


@pytest.fixture
def commands_online(sources, monkeypatch):
    for name, value in sources.environment().items():
        monkeypatch.setenv(name, value)


def test_the_profit_command_uses_the_rates_that_a_report_fetched(commands_online, sources, tmp_path):
    def rate():
        return float(cli_json("profit", "--card", "shopee-th", "--price", "399")["exchange_rate"])

    assert (rate() != 4.6, sources.calls()) == (True, [])
    assert cli("report", write_table(tmp_path / "sheet.csv", [CUP])).exit_code == 0
    assert rate() == 4.6


@pytest.mark.slow
def test_the_report_command_settles_a_crisis_that_its_own_fetch_opened(commands_online, sources, tmp_path):
    sources.notes[FAN["keyword"]] = posts(FAN["keyword"], 12) + burst(FAN["keyword"])
    (report,) = cli_json("report", write_table(tmp_path / "sheet.csv", [FAN]))["reports"]
    assert (report["kind"], report["verdict"]) == ("reassessment", "watch")
