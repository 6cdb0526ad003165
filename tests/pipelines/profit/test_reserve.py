import pytest

from profit_cases import TODAY, bundled, cup, lines, money, on_card
from xuanpin_contracts.crisis import Adjustment
from xuanpin_contracts.profit import ProfitPolicy
from xuanpin_contracts.sentiment import Sentiment
from xuanpin_pipelines.profit.markets import price_proposal


def word_of_mouth(ratio, texts=100, scope="product"):
    counts = {"note_count": texts, "comment_count": 0, "negative_count": round(ratio * texts)}
    return Sentiment(scope=scope, window_days=30, negative_ratio=ratio, **counts)


def crisis(ratio, baseline, **fields):
    usual = {"crisis_id": "c1", "severity": "serious", "negative_notes": 40, "influencers": None, "hazards": ()}
    usual |= {"ratio_basis": "notes", "actions": ("monitor",), "agreed": True, "transcript": ()}
    usual |= {"previous_margin": None, "previous_verdict": "test"}
    return Adjustment(negative_ratio=ratio, baseline_ratio=baseline, **usual | fields)


def reserved(**how):
    profit = on_card("shopee-th", cup(), **how)
    return round(profit.margin_before_reserve - profit.net_profit_margin, 4)


def propose(product, **how):
    return price_proposal(product, None, (), terms=bundled(), policy=ProfitPolicy(), today=TODAY, **how)


def test_12_5_percent_at_22_3_negative_falls_to_9_3_at_28_7():
    before = word_of_mouth(0.223)
    product = cup(cost=str(on_card("shopee-th", cup(), sentiment=before, target_margin=0.125).max_cost))
    margins = [
        on_card("shopee-th", product, sentiment=before, adjustment=adjustment).net_profit_margin
        for adjustment in (None, crisis(0.287, 0.223))
    ]
    assert [f"{margin:.1%}" for margin in margins] == ["12.5%", "9.3%"]


def test_the_reserve_is_half_of_the_negative_share_above_the_floor():
    assert [reserved(sentiment=word_of_mouth(ratio)) for ratio in (0.1, 0.2, 0.4)] == [0, 0, 0.1]
    assert reserved(sentiment=word_of_mouth(0.4), reserve_rate=1, reserve_floor=0.1) == 0.3


def test_a_reserve_needs_thirty_texts_of_the_products_own():
    assert reserved(sentiment=word_of_mouth(0.4, texts=30)) == 0.1
    assert reserved(sentiment=word_of_mouth(0.4, texts=29)) == 0
    assert reserved(sentiment=word_of_mouth(0.4, scope="group")) == 0


def test_a_crisis_counts_from_its_baseline_however_few_the_texts():
    assert reserved(sentiment=word_of_mouth(0.1, texts=3), adjustment=crisis(0.18, 0.1)) == 0.04
    assert reserved(adjustment=crisis(0.5, 0.4)) == reserved(adjustment=crisis(0.5, None)) == 0.15


def test_a_crisis_with_no_ratio_keeps_the_ordinary_reserve():
    assert reserved(sentiment=word_of_mouth(0.4), adjustment=crisis(None, None)) == 0.1


def test_a_proposal_is_priced_as_the_report_will_be_and_a_discount_leaves_the_reports_price_alone():
    adjustment = crisis(0.3, 0.1, actions=("discount",), discount=0.2)
    proposed = propose(cup(), card="shopee-th", negative_ratio=0.3, baseline_ratio=0.1)
    assert proposed == on_card("shopee-th", cup(), adjustment=adjustment)


@pytest.mark.parametrize("cost", ["22 CNY", None])
def test_a_discount_lowers_the_price_but_not_the_cost_of_the_goods(cost):
    full, cut = (
        propose(cup(cost=cost), card="shopee-th", negative_ratio=None, baseline_ratio=None, discount=discount)
        for discount in (0, 0.2)
    )
    assert cut.price == money("399.20 THB")
    assert lines(cut).get("goods") == lines(full).get("goods")


@pytest.mark.parametrize("card", ["shopee-vn", "deleted-card"])
def test_a_proposal_without_a_price_or_a_card_is_unknown(card):
    assert propose(cup(), card=card, negative_ratio=0.3, baseline_ratio=None) is None
