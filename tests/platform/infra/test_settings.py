import pytest

from shops import cli
from xuanpin.infra.settings import load_settings
from xuanpin.locales.words import Words
from xuanpin_contracts.errors import BadInput


def test_a_variable_wins_over_the_file_as_notepad_saves_it(tmp_path, monkeypatch):
    (tmp_path / "xuanpin.toml").write_text('LANG = "en"\nmarkets = ["SG"]\ntarget_margin = 0.2', encoding="utf-8-sig")
    monkeypatch.setenv("XUANPIN_MARKETS", "th， vn")
    settings = load_settings(tmp_path)
    assert (settings.lang, settings.markets, settings.target_margin) == ("en", ("TH", "VN"), 0.2)


def test_an_empty_variable_sets_nothing_and_case_does_not_matter(tmp_path, monkeypatch):
    (tmp_path / "xuanpin.toml").write_text("threads = 3")
    monkeypatch.setenv("XUANPIN_THREADS", "")
    monkeypatch.setenv("xuanpin_target_margin", "0.3")
    settings = load_settings(tmp_path)
    assert (settings.threads, settings.target_margin) == (3, 0.3)


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("target_margin = 15", "target_margin"),
        ("targt_margin = 0.2", "targt_margin.*nearest is target_margin"),
        ('api_key = "12345678"', "at least 16"),
        ('api_key = "abababababababababab"', "6 different"),
        ('timezone = "Beijing"', "timezone"),
        ('markets = "TH,ID"', "markets"),
        ("lang = en", "line 1"),
        ('lang = "fr"', "lang.*one of en, zh"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, line, named):
    (tmp_path / "xuanpin.toml").write_text(line)
    with pytest.raises(BadInput, match=named):
        load_settings(tmp_path)


def test_a_bad_setting_is_explained_in_the_sellers_language(tmp_path):
    (tmp_path / "xuanpin.toml").write_text('timezone = "Beijing"\nthreads = 0')
    with pytest.raises(BadInput) as caught:
        load_settings(tmp_path)
    said = Words("zh")(caught.value.remark)
    assert "这样的时区" in said and "threads" in said and "should" not in said


def test_a_bad_database_address_is_not_repeated(monkeypatch):
    monkeypatch.setenv("XUANPIN_DATABASE_URL", "mysql://me:hunter2@127.0.0.1/shop")
    with pytest.raises(BadInput, match="database_url") as caught:
        load_settings()
    assert "hunter2" not in str(caught.value)


def test_every_command_names_a_misspelt_variable_and_the_nearest_real_one(monkeypatch):
    monkeypatch.setenv("XUANPIN_TARGET_MARGN", "hush")
    done = cli("profit", "--card", "shopee-th", "--price", "399", "--json")
    assert done.exit_code == 0 and "hush" not in done.stderr
    assert "XUANPIN_TARGET_MARGN" in done.stderr and "XUANPIN_TARGET_MARGIN" in done.stderr
