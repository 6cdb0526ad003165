"""Whatever a title, a note or a file name holds, every format shows it as text."""

import csv
import io
import json

import openpyxl
import pytest
from markdown_it import MarkdownIt
from python_calamine import CalamineWorkbook
from rich.console import Console
from selectolax.lexbor import LexborHTMLParser

from report_cases import crisis, cup, listing, notes, report, trend
from xuanpin.locales.words import Words
from xuanpin.render.csv import csv_bytes
from xuanpin.render.html import ranking_html, report_html
from xuanpin.render.json import report_json
from xuanpin.render.markdown import ranking_markdown, report_markdown
from xuanpin.render.terminal import print_ranking, print_report
from xuanpin.render.xlsx import workbook
from xuanpin_pipelines.report.ranking import ranking_row

ZONE = "Asia/Shanghai"
AS_TYPED = [
    "<script>alert(1)</script>",
    '=HYPERLINK("#A1","x")',
    '<at user_id="all">',
    '"><img src=x onerror=y>',
    "a|b\\|c",
    "[/bold] :smile:",
    "{asin} {{7*191}} {% x %}",
    "![a](b) *c* _d_ `e` ~~f~~",
    "&lt; &#60; R&D #",
    "1. one",
    "- two",
    "<r><t>x</t></r>",
]
TEXTS = [
    *((text, text) for text in AS_TYPED),
    ("red \x1b[31m\x9b2J\u202elamp", "red [31m2Jlamp"),
]
every_text = pytest.mark.parametrize(("text", "shown"), TEXTS)


def report_full_of(text):
    return report(
        cup(name=text, product_id=text.replace("\x1b", "")),
        amazon=listing(brand=text),
        trends=[trend("falling", term=text)],
        sentiment=notes(quote=text),
        adjustment=crisis(said=text),
        origin=text,
    )


def from_markdown(text):
    return MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(text)


PAGES = {
    "html": lambda made: report_html(made, "zh", ZONE),
    "html ranking": lambda made: ranking_html([ranking_row(made)], [made], "en", ZONE),
    "markdown": lambda made: from_markdown(report_markdown(made, "zh", ZONE)),
    "markdown ranking": lambda made: from_markdown(ranking_markdown([ranking_row(made)], "en", ZONE)),
}


@every_text
@pytest.mark.parametrize("draw", PAGES.values(), ids=PAGES)
def test_a_page_has_the_same_elements_as_with_a_harmless_text(draw, text, shown):
    def elements(page):
        return [(node.tag, list(node.attributes)) for node in page.css("*")]

    page, harmless = (LexborHTMLParser(draw(report_full_of(each))) for each in (text, "MARKER".ljust(len(text), "x")))
    assert elements(page) == elements(harmless)
    assert page.body.text().count(shown) == harmless.body.text().count("MARKER") > 0


def test_a_line_break_opens_no_new_markdown_block():
    made = report(cup(name="cup\n\n# heading\n| a |"))
    assert report_markdown(made, "en", ZONE).startswith("# cup \\# heading \\| a \\|\n")


@every_text
def test_the_terminal_gets_no_markup_and_no_escape_code(text, shown):
    made = report_full_of(text)
    words = Words("zh", ZONE)
    for draw in (lambda c: print_report(c, made, words), lambda c: print_ranking(c, [ranking_row(made)], words)):
        out = io.StringIO()
        draw(Console(file=out, width=160, color_system=None))
        assert shown in out.getvalue()
        assert not {"\x1b", "\x9b", "\u202e"} & set(out.getvalue())


@every_text
def test_the_workbook_holds_text_and_no_formula_or_link(text, shown):
    stream = io.BytesIO()
    workbook(stream, [report_full_of(text)], "en", ZONE)
    *of_the_report, results = openpyxl.load_workbook(stream)
    assert results.max_row == 1
    for sheet in of_the_report:
        assert sheet["B2"].value.strip() == shown
        assert not [cell for row in sheet for cell in row if cell.data_type == "f" or cell.hyperlink]


@pytest.mark.parametrize("text", [text for text, _ in TEXTS])
def test_json_keeps_it_exactly(text):
    document = json.loads(report_json(report_full_of(text), "en"))
    assert document["name"] == text
    assert text in document["reassessment"]["transcript"][0]["says"][0]["text"]


def cells(*row):
    data = csv_bytes([row])
    assert data.startswith(b"\xef\xbb\xbf")
    return next(csv.reader(io.StringIO(data.decode("utf-8-sig"), newline="")))


@pytest.mark.parametrize("text", ['=HYPERLINK("x")', "+1+1", "-1+1", "@SUM(A1)", "＝1", "\t=1", "\r=1", " =1"])
def test_csv_disarms_what_would_be_a_formula(text):
    assert cells(text) == [f"'{text}"]


def test_csv_leaves_numbers_and_ordinary_text_alone():
    assert cells(-3.5, "-12.30", None, 'a|b, "฿399"\n杯', "\x1b=1") == ["-3.5", "-12.30", "", 'a|b, "฿399"\n杯', "'=1"]


def test_text_that_looks_like_one_of_excels_escapes_is_kept():
    workbook(stream := io.BytesIO(), [report(cup(name="cup_x0041_x000D_"))], "en", ZONE)
    stream.seek(0)
    assert CalamineWorkbook.from_filelike(stream).get_sheet_by_index(0).to_python()[1][1] == "cup_x0041_x000D_"
