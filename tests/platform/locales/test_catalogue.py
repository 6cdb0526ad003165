import re
import string
from datetime import UTC, date, datetime
from pathlib import Path
from typing import get_args

import pytest

import xuanpin
import xuanpin_pipelines
import xuanpin_risk
from xuanpin.locales.words import LANGUAGES, NUMBER_FORMATS, Words, catalogue
from xuanpin_contracts.base import Remark, remark
from xuanpin_contracts.evidence import EvidenceKind
from xuanpin_pipelines.files.readers.candidate_columns import COLUMNS


def fields(text):
    return {(name, spec) for _, name, spec, _ in string.Formatter().parse(text) if name is not None}


def test_every_language_has_the_same_codes():
    assert catalogue("zh").keys() == catalogue("en").keys()


@pytest.mark.parametrize("group", ["cli_kind", "web.kind"])
def test_every_kind_of_evidence_has_a_name(group):
    assert [kind for kind in get_args(EvidenceKind) if f"{group}.{kind}" not in catalogue("zh")] == []


@pytest.mark.parametrize("language", LANGUAGES)
def test_only_help_is_left_unread_at_the_other_doors(language):
    unread = {code for code in catalogue(language) if code not in Words(language)}
    assert unread == {code for code in catalogue(language) if code.startswith("help.")}


def test_a_field_has_the_same_format_in_every_language():
    def formats(code):
        return fields(catalogue("zh")[code]) | fields(catalogue("en")[code])

    uneven = [code for code in catalogue("en") if fields(catalogue("zh")[code]) != fields(catalogue("en")[code])]
    # Only texts that quote a library, or a word as it is typed in one language, may differ in their fields.
    assert [
        code for code in uneven if not code.startswith(("read.", "http_fault.", "error.as_stored", "cli.skip"))
    ] == []
    assert [code for code in uneven if len(dict(formats(code))) != len(formats(code))] == []


def test_every_field_names_a_format_or_a_group_that_exists():
    groups = {code.rpartition(".")[0] for code in catalogue("en")}
    formats = {"", "list", "money", "day", "time", "remark", "clauses", *NUMBER_FORMATS, *groups}
    assert [code for code, entry in catalogue("zh").items() if {spec for _, spec in fields(entry)} - formats] == []


@pytest.mark.parametrize("language", ["zh", "en"])
def test_only_the_command_line_names_its_flags(language):
    of_commands = (
        "cli.",
        "in_cli.",
        "help.",
        "doctor.",
        "replay.",
        "error.shop_not_empty",
        "error.damaged_database",
        "web.sign_in",
    )
    flagged = [code for code, entry in catalogue(language).items() if re.search(r"--[a-z]", entry)]
    assert [code for code in flagged if not code.startswith(of_commands)] == []
    assert "--currency" in Words(language, door="cli")("read.no_currency")


def test_a_cause_that_format_1_stored_in_words_is_still_told_in_each_language():
    stored = Remark.model_validate_json('{"zh": "磁盘{已}满", "en": "disk full"}')
    assert [Words(language)(stored) for language in ("zh", "en")] == ["磁盘{已}满", "disk full"]


def test_every_code_that_the_source_spells_out_is_worded():
    folders = [Path(package.__file__).parent for package in (xuanpin, xuanpin_pipelines, xuanpin_risk)]
    sources = (path for folder in folders for kind in ("*.py", "*.html") for path in folder.rglob(kind))
    spelled = re.compile(
        r'\b(?:remark|words|say|tell|leave_out|BadInput|NotFound|TooLarge|\w+Failed|Mistake)\(\s*"([a-z]\w+\.[\w.]+)"[,)]'
    )
    used = {code for path in sources for code in spelled.findall(path.read_text(encoding="utf-8"))}
    assert len(used) > 100
    assert used - catalogue("en").keys() == set()


def test_chinese_names_a_figure_by_its_header_in_the_sheet_or_its_label_on_the_page():
    chinese = catalogue("zh").values()
    named = {header for text in chinese for header in re.findall("“([^”{]+)”列", text)}
    assert named and named <= set(COLUMNS.values())
    to_fill = {name for text in chinese for name in re.findall("(?:填上|填入|在(?=“[^”]+”里填))“([^”{]+)”", text)}
    labels = {catalogue("zh").get(f"web.field.{column}", "").partition("（")[0] for column in COLUMNS}
    assert len(to_fill) > 3 and to_fill <= labels | set(COLUMNS.values())
    assert all(Words("zh").name("sheet_column", name) == f"“{COLUMNS[name]}”" for name in COLUMNS if "price" in name)
    assert [text for text in chinese if re.search("price_th|keyword_th|weight_g", text)] == []


@pytest.mark.parametrize(("zone", "day"), [("Asia/Shanghai", "2026-12-21"), ("America/New_York", "2026-12-20")])
def test_a_time_falls_on_the_readers_day_but_a_plain_date_stays(zone, day):
    words = Words("en", zone)
    stored = remark("byline.evidence", at=datetime(2026, 12, 20, 18, 30, tzinfo=UTC), age="")
    assert day in words(stored)
    assert words.show(date(2026, 12, 20), "day") == "2026-12-20"


@pytest.mark.parametrize(
    ("value", "spec", "shown"),
    [
        (None, "pct", "—"),
        (0.0934, "pct", "9.3%"),
        (0.25, "change", "+25%"),
        (12000, "number", "12,000"),
        (3654.321, "rate", "3,654.3"),
        (0.18234, "rate", "0.18234"),
        ({"amount": "1234.50", "currency": "CNY"}, "money", "1,234.50 元"),
        (["TH", "my-own"], "market", "泰国、my-own"),
    ],
)
def test_values_are_shown_as_a_seller_writes_them(value, spec, shown):
    assert Words("zh").show(value, spec) == shown
