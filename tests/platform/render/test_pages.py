import io
import json
import subprocess
import sys
from datetime import date

import pytest
from rich.cells import cell_len
from rich.console import Console
from selectolax.lexbor import LexborHTMLParser

from report_cases import bundled_terms, crisis, cup, listing, money, notes, report, trend
from xuanpin.locales.words import Words
from xuanpin.render import ranking
from xuanpin.render.charts import trend_curve, waterfall_bars
from xuanpin.render.html import environment, ranking_html, report_html
from xuanpin.render.json import report_json
from xuanpin.render.layout import report_page
from xuanpin.render.markdown import ranking_markdown, report_markdown
from xuanpin.render.money_sections import calculation, waterfall
from xuanpin.render.terminal import print_blocks, print_ranking, print_report
from xuanpin_contracts.evidence import TrendPoint
from xuanpin_contracts.report import Report
from xuanpin_pipelines.report.ranking import ranking_row

ZONE = "Asia/Shanghai"
EVERYTHING = {"amazon": listing(monthly_sales=900), "trends": [trend("rising")], "sentiment": notes(0.25)}


def on_terminal(draw, *args, encoding="utf-8"):
    out = io.TextIOWrapper(io.BytesIO(), encoding=encoding)
    draw(Console(file=out, width=80, color_system=None), *args)
    out.seek(0)
    return out.read()


FORMATS = {
    "markdown": lambda made, language: report_markdown(made, language, ZONE),
    "terminal": lambda made, language: on_terminal(print_report, made, Words(language, ZONE)),
    "html": lambda made, language: LexborHTMLParser(report_html(made, language, ZONE)).css_first("main").text(),
    "narrative": lambda made, language: json.loads(report_json(made, language))["narrative"],
}
every_language = pytest.mark.parametrize("language", ["zh", "en"])
every_format = pytest.mark.parametrize("draw", FORMATS.values(), ids=FORMATS)


@every_language
@pytest.mark.parametrize("name", ["markdown", "terminal"])
def test_the_first_ten_lines_answer_the_five_questions(name, language):
    made, words = report(cup(name="很长的名字" * 30), **EVERYTHING), Words(language)
    top = "\n".join(FORMATS[name](made, language).splitlines()[:10])
    for answer in (words("verdict.test"), words("card.shopee-th"), "399.00 THB", words("hazard.leak")):
        assert answer in top
    assert words.show(made.profit.max_cost, "money") in top


@pytest.mark.parametrize("name", ["markdown", "terminal"])
def test_a_crisis_opens_with_what_to_do_and_what_it_costs(name):
    top = "\n".join(FORMATS[name](report(cup(stock=500), adjustment=crisis()), "zh").splitlines()[:8])
    assert top.lstrip("# ").startswith("紧急重评")
    for answer in ("停止销售", "5,000.00 元", "试销 → 停售", "40.0% →"):
        assert answer in top


@every_format
@every_language
def test_without_a_quote_the_highest_cost_is_shown_and_the_assumed_margin_is_not(draw, language):
    made = report(cup(None))
    text, words = draw(made, language), Words(language)
    assert f"{made.profit.max_cost.amount}" in text
    assert (made.profit.net_profit, made.profit.net_profit_margin, made.profit.break_even_price) == (None,) * 3
    assert words("cell.net_profit") not in text


@every_format
@every_language
@pytest.mark.parametrize(
    "given",
    [
        {"product": cup(price_th=None)},
        {"product": cup(price_th=None), "adjustment": crisis(negative_ratio=None, previous_margin=None)},
        {"product": cup(200)},
        {"product": cup(None, price_th=money(20, "THB"), weight_g=None)},
        {"product": cup(goods=("power_bank",)), "markets": "TH"},
        {"trends": [trend("unknown", None, points=())], "sentiment": notes(scope="group")},
        {"adjustment": crisis("serious", ("discount",), discount=0.1, agreed=False), **EVERYTHING},
    ],
)
def test_every_kind_of_report_is_drawn_with_its_verdict_and_no_raw_value(draw, language, given):
    made = report(**given)
    text = draw(made, language)
    assert Words(language).name("verdict", made.verdict) in text
    assert not [raw for raw in ("None", "{", "Money(", "RiskReevaluator", "rate_card") if raw in text]


def test_a_product_with_no_price_is_told_how_to_get_one_but_a_barred_one_is_not():
    assert "price_th" in FORMATS["narrative"](report(cup(None, price_th=None)), "en")
    barred = report(cup(goods=("power_bank",)), markets="TH").model_copy(update={"missing": report().missing})
    assert barred.missing and "First supply" not in FORMATS["narrative"](barred, "en")


def test_the_break_even_price_stands_beside_the_price_that_it_compares_with():
    made = report()
    (markets,) = [part for part in report_page(made, Words("en")).sections if part.key == "markets"]
    cells = dict(zip([column.title for column in markets.blocks[0].columns], markets.blocks[0].rows[0], strict=True))
    assert made.profit.shelf_price != made.profit.price
    assert (cells["Price"], cells["Break-even"]) == ("399.00", str(made.profit.break_even_price.amount))


def test_a_weight_that_was_given_is_not_called_assumed_on_a_card_with_no_freight_table(tmp_path):
    (card := tmp_path / "own.toml").write_text('market = "TH"\nas_of = 2026-12-01\nsource = "mine"\nfees = []')
    told = FORMATS["narrative"](report(terms=bundled_terms().with_cards([str(card)])), "en")
    assert "assumed: the freight" in told and "weight" not in told


def test_word_of_mouth_says_when_a_crisis_overrides_its_negative_share():
    in_crisis, calm = (FORMATS["markdown"](report(sentiment=notes(), adjustment=a), "en") for a in (crisis(), None))
    assert "use its negative share of 30.0%" in in_crisis and "use its negative share" not in calm


def test_evidence_is_dated_in_the_readers_zone_with_its_age():
    def source_row(zone):
        page = report_page(report(sentiment=notes()), Words("en", zone), today=date(2026, 12, 31))
        return page.sections[-1].blocks[0].rows[0]

    assert source_row(ZONE) == ["Reviews and notes", "a.csv", "2026-12-11", "20 days ago"]
    assert source_row("UTC") == ["Reviews and notes", "a.csv", "2026-12-10", "21 days ago"]


def test_a_models_summary_is_marked_and_used_only_in_its_own_language():
    made = report().model_copy(update={"narrative": "值得一试。", "narrative_language": "zh"})
    assert FORMATS["narrative"](made, "zh") == "值得一试。"
    assert "由语言模型撰写" in FORMATS["markdown"](made, "zh")
    assert "值得一试" not in FORMATS["narrative"](made, "en") + FORMATS["markdown"](made, "en")


def test_json_reads_back_as_a_report_with_worded_reasons():
    made = report(**EVERYTHING, adjustment=crisis())
    back = Report.model_validate_json(report_json(made, "en"))
    assert back.markets == made.markets
    assert back.reasons[0].text == "Reports of leak: sell no more until the cause is found"


def test_json_needs_no_drawing_library():
    code = "import sys, xuanpin.render.json; print({'jinja2', 'xlsxwriter', 'rich'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "set()\n"


@every_language
@pytest.mark.parametrize("encoding", ["utf-8", "gbk", "ascii"])
def test_the_terminal_fits_80_columns_in_any_encoding_and_cuts_no_figure(language, encoding):
    product = cup(name="保温杯 แก้ว 🥤 " * 12, price_vn=money(12_990_000, "VND"))
    made = report(product, **EVERYTHING, adjustment=crisis())
    listed = on_terminal(print_ranking, [ranking_row(made)], Words(language), encoding=encoding)
    page = on_terminal(print_report, made, Words(language, ZONE), encoding=encoding)
    one_order = on_terminal(print_blocks, calculation(made.profit, 0.15, Words(language)), encoding=encoding)
    assert max(map(cell_len, (listed + page + one_order).splitlines())) <= 80
    assert "CUP-1" in listed and f"{made.profit.shelf_price.amount:,}" in listed
    assert all(f"{market.payout.amount:,}" in page for market in made.markets)
    assert f"{made.profit.net_profit.amount:,}" in one_order


def rankings(rows, language):
    drawn = ranking_markdown(rows, language, ZONE), LexborHTMLParser(ranking_html(rows, [], language, ZONE)).text()
    return *drawn, on_terminal(print_ranking, rows, Words(language), ranking.MAX_ROWS)


def test_a_ranking_cut_short_counts_every_product_and_keeps_a_crisis_at_its_own_rank(monkeypatch):
    monkeypatch.setattr(ranking, "MAX_ROWS", 2)
    rows = [ranking_row(report()).model_copy(update={"product_id": f"P-{i}"}) for i in range(40)]
    rows.append(ranking_row(report(cup(product_id="LAST"), adjustment=crisis())))
    assert [line.rank for line in ranking.shortlist(rows, Words("en")).lines] == [1, 2, 41]
    for text in rankings(rows, "en"):
        assert "Test 40" in text and "38 lower-ranked" in text and "LAST" in text and "P-2" not in text


def test_tables_fold_variants():
    rows = [ranking_row(report(cup(product_id=f"V-{i}"), amazon=listing(parent_asin="B0PARENT00"))) for i in range(3)]
    for text in rankings(rows, "zh"):
        assert "V-0 · +2 变体" in text and "V-1" not in text


def test_the_ranking_marks_figures_that_rest_on_an_assumed_price():
    real, guessed = report(), report(cup(price_th=None), amazon=listing())
    assert "CNY*" not in on_terminal(print_ranking, [ranking_row(real)], Words("en"))
    text = on_terminal(print_ranking, [ranking_row(guessed)], Words("en"))
    assert "CNY*" in text and "%*" in text and "assumed price" in text


def test_another_template_can_put_its_own_content_inside_a_report():
    source = '{% from "parts/report.html" import report_article %}'
    source += "{% call report_article(made, words) %}<form></form>{% endcall %}"
    page = LexborHTMLParser(environment().from_string(source).render(made=report(), words=Words("zh")))
    assert page.css_first("article > header + form")


def test_html_asks_for_nothing_outside_itself():
    made = report(**EVERYTHING, adjustment=crisis())
    text = ranking_html([ranking_row(made)], [made], "zh", ZONE)
    page = LexborHTMLParser(text)
    assert len(page.css("svg")) > 3
    assert not page.css("script, [src], iframe, object") and "url(" not in text and "@import" not in text
    assert all(page.css_first(f'[id="{link.attributes["href"][1:]}"]') for link in page.css("a"))


@pytest.mark.parametrize("cost", [10, 200])
def test_the_waterfall_steps_from_the_price_to_the_profit_within_its_box(cost):
    best = report(cup(cost)).profit
    steps = waterfall(best, Words("en")).steps
    assert steps[-2].end == steps[-1].end == pytest.approx(best.net_profit_margin, abs=1e-4)
    assert all(bar.x >= 0 and bar.x + bar.width <= 100.5 for bar in waterfall_bars(steps))


def test_the_trend_chart_keeps_the_index_scale_and_leaves_out_an_unfinished_period():
    points = tuple(TrendPoint(at=f"2026-01-0{i}", value=v, partial=i == 4) for i, v in enumerate([0, 25, 100, 3], 1))
    assert trend_curve(trend(points=points)).line == "M0.0,100 50.0,75 100.0,0"
