import pytest

from profit_cases import assess, codes, cup, listing


def statuses(found, market):
    return {gate.rule: gate.status for gate in found.gates if gate.market == market}


def test_a_power_bank_with_no_thai_certificate_is_blocked_there_however_good_its_margin():
    found = assess(cup(price_th="5000 THB", price_vn="350000 VND", goods=("power_bank",)))
    thailand = next(profit for profit in found.markets if profit.card == "shopee-th")
    assert thailand.net_profit_margin > 0.5 > found.best.net_profit_margin
    assert statuses(found, "TH")["tisi_power_bank"] == "blocked"
    assert (found.best.card, found.barred_everywhere) == ("shopee-vn", False)
    assert "gate_blocked" in codes(found.warnings)


@pytest.mark.parametrize("held", [("TISI", "UN38.3"), ("tisi认证", "UN 38.3 报告"), ("ＴＩＳＩ", "un38-3")])
def test_a_certificate_opens_the_gate_however_it_is_typed(held):
    found = assess(cup(goods=("power_bank",), certificates=held))
    assert set(statuses(found, "TH").values()) == {"passed"}


def test_an_american_fda_number_is_not_a_thai_one():
    assert statuses(assess(cup(goods=("cosmetic",), certificates=("FDA",))), "TH")["thai_fda"] == "blocked"


@pytest.mark.parametrize("title", ["Slim Power Banks, 2 pack", "磁吸充电宝", "新款POWERBANK"])
def test_a_title_holds_a_market_but_bars_none_for_a_certificate(title):
    found = assess(cup(), listing(title=title))
    assert statuses(found, "TH")["tisi_power_bank"] == "unchecked"
    assert found.best.market == "TH"
    assert "gate_doubt" in codes(found.warnings)


def test_a_word_inside_another_is_no_hint():
    assert statuses(assess(cup(name="Mahjong set, Omaha edition")), "TH") == {"goods": "unchecked", "parcel": "passed"}


def test_the_sellers_word_on_the_goods_outranks_the_title():
    found = assess(cup(name="Power bank pouch", goods=("general",)))
    assert statuses(found, "TH") == {"goods": "passed", "parcel": "passed"}


def test_a_rule_with_no_source_blocks_nothing_and_says_so():
    (gate,) = (gate for gate in assess(cup(goods=("radio",))).gates if gate.rule == "nbtc")
    assert (gate.status, gate.source, gate.detail.code) == ("unchecked", "", "profit.unsourced")


@pytest.mark.parametrize(
    ("grams", "blocked"), [(15_000, set()), (15_001, {"VN"}), (25_000, {"VN", "TH"}), (31_000, {"VN", "TH", "MY"})]
)
def test_each_market_has_its_own_weight_limit(grams, blocked):
    found = assess(cup(weight_g=None), listing(package_weight_g=grams))
    assert {gate.market for gate in found.gates if gate.status == "blocked"} == blocked
    assert found.barred_everywhere == (found.best is None) == (len(blocked) == 3)


@pytest.mark.parametrize("size", [(101, 5, 5), (70, 60, 51)])
def test_the_sellers_parcel_size_blocks_but_amazons_only_warns(size):
    assert statuses(assess(cup(size_cm=size)), "TH")["parcel"] == "blocked"
    assert statuses(assess(cup(), listing(package_size_cm=size)), "TH")["parcel"] == "unchecked"


def test_an_unknown_weight_is_unchecked():
    assert statuses(assess(cup(weight_g=None)), "TH")["parcel"] == "unchecked"
