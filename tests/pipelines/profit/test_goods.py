"""Telling the kind of goods from a name. The titles are model-written and model-labelled."""

import pytest

from profit_cases import assess, bundled, codes, cup, listing, money, on_card
from xuanpin.locales.words import catalogue
from xuanpin_contracts.errors import BadInput
from xuanpin_contracts.product import certificate_key
from xuanpin_pipelines.files.readers.candidate_columns import CERTIFICATES
from xuanpin_pipelines.files.readers.candidates import edit_candidate
from xuanpin_pipelines.profit.terms import load_terms

TITLES = {
    "banned": "一次性電子煙 5000口|Automatic OTF Knife|บุหรี่ไฟฟ้า พอต|Dao bấm tự vệ|dao bam tu ve|Pil kurus cepat"
    "|Gucci bag replica|高仿LV手机壳|Pepper spray keychain|Herbal slimming capsules|Tomato seeds for planting"
    "|电子烟包邮|玩具枪 金属架构",
    "certified": "丝绒口红 送收纳盒|Wireless earbuds with charging case|ครีมกันแดด SPF50|Củ sạc nhanh 20W|Gincu matte"
    "|Son môi kèm hộp đựng|Stand mixer 220V|Magnetic power bank|Fingertip pulse oximeter",
    "free": "Hot glue gun|Magnetic knife rack|筋膜枪|口红唇釉收纳盒|Lipstick and perfume holder"
    "|Silicone case for power bank|Rechargeable neck fan"
    "|ที่วางลิปสติก|Hộp đựng mỹ phẩm|Rak pisau dapur|Makeup brush set|Kitchen knife|Wireless bra|Weekly pill box"
    "|高仿真玫瑰花|Water pistol|Car cigarette lighter cover|手枪钻收纳架|Fake eyelashes|Seed beads",
}


def screened(**cells):
    found = assess(cup(**cells), markets="TH")
    return "banned" if found.barred_everywhere else "certified" if any(g.holds for g in found.gates) else "free"


@pytest.mark.parametrize(("kind", "title"), [(kind, t) for kind, titles in TITLES.items() for t in titles.split("|")])
def test_the_head_noun_decides(kind, title):
    assert screened(name=title) == kind


def test_a_category_counts_unless_the_name_is_that_of_a_holder():
    assert screened(name="Velvet No. 5", group="口红") == "certified"
    assert screened(name="Acrylic holder", group="口红") == "free"
    assert assess(cup(), listing(category="E-Cigarettes")).barred_everywhere


def test_confirming_one_kind_hides_no_other():
    assert screened(name="蓝牙音箱", goods=("battery",), certificates=("UN38.3",)) == "certified"
    assert screened(name="Vape pen", goods=("general",)) == "banned"
    assert screened(name="Bluetooth vape", not_goods=("e_cigarette",)) == "certified"


@pytest.mark.parametrize("word", ["weapon", "Weapon", "弹簧刀"])
def test_the_seller_overrules_a_kind_by_its_name_or_by_a_word_for_it(word):
    assert screened(name="弹簧刀开瓶器", not_goods=(word,)) == "free"


def test_a_word_on_the_goods_that_is_not_understood_or_that_the_name_belies_is_told():
    assert "unknown_kind" in codes(assess(cup(not_goods=("wepon",))).warnings)
    assert "not_so_general" in codes(assess(cup(name="蓝牙音箱", goods=("general",))).warnings)


@pytest.mark.parametrize(
    ("cells", "shelf"),
    [
        ({"name": "连衣裙"}, "139.10"),
        ({"name": "Running shoes"}, "139.10"),
        ({"name": "Canvas backpack"}, "128.40"),
        ({"name": "Shoe rack"}, "117.70"),
        ({"name": "连衣裙", "duty_rate": 0}, "107.00"),
    ],
)
def test_thai_duty_follows_the_kind_of_goods_unless_the_sheet_gives_it(cells, shelf):
    assert on_card("shopee-th", cup(price_th="100 THB", **cells)).shelf_price == money(f"{shelf} THB")


def test_gates_that_were_edited_before_there_were_bans_still_open_and_hide_none(tmp_path):
    (tmp_path / "gates.toml").write_text(
        'as_of = 2026-12-25\n[[rules]]\nname = "mine"\nmarkets = ["TH"]\ngoods = ["radio"]\ncertificates = ["NBTC"]\n'
        '[title_words]\nradio = ["zigbee"]\n'
    )
    terms = load_terms(tmp_path)
    assert [gate.rule for gate in assess(cup(name="Zigbee sensor"), terms=terms).gates if gate.holds] == ["mine"]
    assert assess(cup(name="Vape pen"), terms=terms).barred_everywhere


def test_a_sellers_own_kind_is_screened(tmp_path):
    kind = '[kinds.laser]\nwords = ["laser + pointer|pen"]\nbanned_in = ["TH"]\nsource = "my forwarder"'
    (tmp_path / "goods.toml").write_text(f"as_of = 2026-12-25\n{kind}")
    found = assess(cup(name="Green laser pens"), terms=load_terms(tmp_path))
    assert [gate.market for gate in found.gates if gate.status == "blocked"] == ["TH"]


@pytest.mark.parametrize(("typed", "nearest"), [("TSII", "TISI"), ("SIRM认证", "SIRIM"), ("UN38.4", "UN38.3")])
def test_a_misspelt_certificate_is_refused_with_the_nearest(typed, nearest):
    with pytest.raises(BadInput, match=f"Did you mean {nearest}"):
        edit_candidate(cup(), {"certificates": typed})


@pytest.mark.parametrize("cells", [{"price_my": "399000"}, {"price_th": "199000"}])
def test_a_price_that_fits_another_markets_money_is_questioned_unless_its_currency_is_typed(cells):
    with pytest.raises(BadInput, match="right column"):
        edit_candidate(cup(), cells)
    assert edit_candidate(cup(), {"price_my": "399000 MYR"}).price_my == money("399000 MYR")


def test_every_bundled_kind_has_a_name_and_every_rule_a_known_kind_and_certificates():
    terms = bundled()
    assert {f"goods_kind.{kind}" for kind in terms.goods.kinds} <= catalogue("en").keys()
    assert {kind for rule in terms.gates.rules for kind in rule.goods} <= terms.goods.kinds.keys()
    asked = {certificate_key(name) for rule in terms.gates.rules for name in rule.certificates}
    assert asked <= set(map(certificate_key, CERTIFICATES.split("|")))


@pytest.mark.parametrize(
    ("name", "market", "platforms", "cards", "gate"),
    [
        ("Power bank", "MY", "shopee", {"shopee-my"}, "blocked"),
        ("Power bank", "MY", "tiktok", {"tiktok-my"}, "held"),
        ("Power bank", "MY", "shopee,lazada", {"lazada-my"}, "held"),
        ("Fashion braces", "TH", "shopee,tiktok", {"tiktok-th"}, "held"),
        ("Pulse oximeter", "TH", "lazada", {"lazada-th"}, "blocked"),
        ("Pulse oximeter", "TH", "shopee,lazada", {"shopee-th"}, "unchecked"),
        ("Vape pen", "MY", "tiktok", {"tiktok-my"}, "blocked"),
    ],
)
def test_one_platforms_ban_rules_out_its_own_card_and_only_holds_the_others(name, market, platforms, cards, gate):
    price = {"price_th": None, "price_my": "69 MYR"} if market == "MY" else {}
    found = assess(cup(name=name, **price), markets=market, platforms=platforms)
    (ban,) = (one for one in found.gates if one.rule == "banned")
    assert ("held" if ban.holds else ban.status, {profit.card for profit in found.markets}) == (gate, cards)
    assert found.barred_everywhere == (gate == "blocked")
