"""Cards, exchange rates and gate rules as sellers edit them."""

from datetime import date
from decimal import Decimal

import pytest

from profit_cases import assess, bundled, cup, lines, on_card
from xuanpin.locales.words import Words
from xuanpin_contracts.errors import BadInput, NotFound
from xuanpin_contracts.money import ExchangeRates
from xuanpin_pipelines.profit.data_files import BUNDLED
from xuanpin_pipelines.profit.terms import load_terms

CARD = "cards/shopee-th.toml"


@pytest.fixture
def edited(tmp_path):
    def edited(name, old="", new="", encoding="utf-8"):
        text = (BUNDLED / name).read_text(encoding="utf-8")
        assert old in text
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text.replace(old, new, 1), encoding=encoding, newline="\r\n")
        return load_terms(tmp_path)

    return edited


@pytest.fixture
def own_rates(tmp_path):
    def own_rates(line):
        (tmp_path / "exchange-rates.toml").write_text(f"as_of = 2026-01-05\n[per_cny]\n{line}", encoding="utf-8")
        return load_terms(tmp_path)

    return own_rates


def test_the_sellers_card_replaces_the_bundled_one(edited):
    terms = edited(CARD, "0.2247", "0.2747")
    before, after = assess(cup()).best, assess(cup(), terms=terms).best
    assert lines(after)["commission"] - lines(before)["commission"] == Decimal("24.95")
    assert (terms.digest, after.card_digest) != (bundled().digest, before.card_digest)
    assert terms.cards["shopee-my"].digest == bundled().cards["shopee-my"].digest


@pytest.mark.parametrize("rate", ["0.2247", '"22.47%"', '"22.47 ％"'])
def test_notepads_mark_and_a_percentage_change_nothing(edited, rate):
    assert edited(CARD, "0.2247", rate, encoding="utf-8-sig").digest == bundled().digest


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("0.2247", "22.47", "fees[1].rate must be a fraction: write 22.47% as 0.2247"),
        ("0.2247", "1", "write 1% as 0.01"),
        ("0.2247", '"122%"', "under 100%"),
        ("0.2247", "-0.2", "fees[1].rate must be at least 0"),
        ("0.2247", "nan", "fees[1].rate"),
        ("0.2247", "22.47%", "is not valid TOML"),
        ("rate = 0.2247", "rates = 0.2247", "fees[1].rates is not a known key"),
        ("rate = 0.2247", "", "fees[1] needs a rate or a fixed amount"),
        ("1.07", '"1.07 THB"', "fees[4].fixed must be a number"),
        ("step_g = 10", "", "freight needs step_g and step_price together"),
        ("step_g = 10", "step_g = 0", "freight.step_g must be at least"),
        ("[freight]", "[frieght]", "frieght is not a known key"),
        ('"TH"', '"ID"', "market must be 'TH', 'VN'"),
        ("as_of = 2026-09-22", "", "as_of is missing"),
        ("2026-09-22", "20260922", "as_of must be a date"),
    ],
)
def test_a_bad_card_is_refused_with_its_file_key_and_cause(edited, old, new, cause):
    with pytest.raises(BadInput) as refusal:
        edited(CARD, old, new)
    assert cause in Words("en")(refusal.value.remark)
    assert "shopee-th.toml" in Words("zh")(refusal.value.remark)


@pytest.mark.parametrize("encoding", ["gbk", "utf-16"])
def test_a_card_in_another_encoding_says_how_to_save_it(edited, encoding):
    with pytest.raises(BadInput, match="save it as UTF-8"):
        edited(CARD, encoding=encoding)


def test_a_bulky_parcel_is_charged_by_volume_where_the_card_says_so(edited, tmp_path):
    edited(CARD, "step_g = 10", "step_g = 10\nvolumetric_divisor = 6000")
    profit = on_card(tmp_path / CARD, cup(size_cm=(30, 20, 10)))
    assert (profit.weight_g, lines(profit)["freight"]) == (1000, 100)


def test_cards_are_picked_by_name_or_file(edited, tmp_path):
    edited(CARD, "0.2247", "0.1")
    assert list(bundled().with_cards(["Shopee-SG", str(tmp_path / CARD)]).cards) == ["shopee-sg", "shopee-th"]
    with pytest.raises(NotFound, match="lazada-my"):
        bundled().with_cards(["shopee-xx"])
    with pytest.raises(BadInput, match="cannot read"):
        bundled().with_cards([str(tmp_path / "gone.toml")])
    with pytest.raises(BadInput, match="two different cards"):
        bundled().with_cards(["shopee-th", str(tmp_path / CARD)])


def test_the_sellers_rates_replace_only_those_listed_and_keep_their_own_date(own_rates):
    rates = own_rates("THB = 4.5").rates
    assert (rates.rate("THB"), rates.date_of("THB")) == (Decimal("4.5"), date(2026, 1, 5))
    assert rates.source.startswith("exchange-rates.toml")
    assert (rates.rate("VND"), rates.date_of("VND")) == (bundled().rates.rate("VND"), bundled().rates.date_of("VND"))


@pytest.mark.parametrize("line", ["USD = 7.1", "THB = 0.2", "MYR = 1.6", "VND = 3.9"])
def test_a_rate_typed_upside_down_or_in_thousands_is_refused(own_rates, line):
    with pytest.raises(BadInput, match="what one yuan buys"):
        own_rates(line)


def test_fetched_rates_count_only_when_newer_and_never_over_the_sellers(own_rates):
    def fetched(year):
        return ExchangeRates(per_cny={"THB": 6, "MYR": "0.7"}, as_of=date(year, 1, 1), source="a service")

    terms = own_rates("THB = 4.5")
    assert terms.with_rates(fetched(2020)).digest == terms.digest
    newer = terms.with_rates(fetched(2040))
    assert (newer.rates.rate("THB"), newer.rates.rate("MYR")) == (Decimal("4.5"), Decimal("0.7"))
    assert newer.digest != terms.digest


def test_the_sellers_gate_rules_replace_the_bundled_ones(edited):
    terms = edited("gates.toml", "\nblocks = false", "")
    assert not assess(cup(goods=("battery",))).barred_everywhere
    assert assess(cup(goods=("battery",)), terms=terms).barred_everywhere
    assert terms.digest != bundled().digest


def test_a_kind_that_the_sellers_gate_rules_never_name_keeps_the_bundled_ones(tmp_path):
    own = 'as_of = 2026-01-01\n[[rules]]\nname = "mine"\nmarkets = ["MY"]\ngoods = ["cosmetic"]\n'
    (tmp_path / "gates.toml").write_text(own, encoding="utf-8")

    def held(name):
        return [gate.rule for gate in assess(cup(name=name), terms=load_terms(tmp_path)).gates if gate.holds]

    assert held("哑光口红") == []
    assert set(held("摩托车头盔")) == {"helmet_standard"}
