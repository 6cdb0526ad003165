from hypothesis import given
from hypothesis import strategies as st

from report_cases import crisis, cup, listing, report, trend
from xuanpin_contracts.evidence import TrendPoint
from xuanpin_contracts.report import RankingRow, Stars
from xuanpin_pipelines.report.ranking import fold_variants, rank_key, ranking_row

ORDER = ["test", "quote", "watch", "unknown", "reject", "stop"]


def row(product_id, verdict="quote", score=5.0, **fields):
    return RankingRow(product_id=product_id, name="", version=1, verdict=verdict, score=score, stars=Stars(), **fields)


@given(st.lists(st.tuples(st.sampled_from(ORDER), st.none() | st.integers(100, 1000).map(lambda n: n / 100))))
def test_keys_are_unique_ascii_and_sort_by_verdict_then_index(judged):
    rows = [row(f"杯{i}", verdict, score) for i, (verdict, score) in enumerate(judged)]
    ranks = [(ORDER.index(r.verdict), -(r.score or 0)) for r in sorted(rows, key=lambda r: rank_key(r).encode("ascii"))]
    assert ranks == sorted(ranks)
    assert len(set(map(rank_key, rows))) == len(rows)


def test_variants_take_the_row_of_their_best_and_sales_are_not_summed():
    rows = [
        row("A", parent_asin="P", monthly_sales=300),
        row("B"),
        row("C", parent_asin="P", monthly_sales=300),
        row("D"),
    ]
    folded = fold_variants(rows)
    assert [(r.product_id, r.variants, r.monthly_sales) for r in folded] == [
        ("A", 1, 300),
        ("B", 0, None),
        ("D", 0, None),
    ]


def test_a_variant_in_a_crisis_keeps_its_own_row():
    rows = [row("A", parent_asin="P"), row("B", "stop", parent_asin="P", in_crisis=True)]
    assert fold_variants(rows) == rows


def test_a_row_has_a_margin_only_with_a_quote():
    assert ranking_row(report()).margin == report().profit.net_profit_margin
    unquoted = ranking_row(report(cup(None), amazon=listing(), adjustment=crisis()))
    assert unquoted.margin is None and unquoted.max_cost and unquoted.in_crisis


def test_the_sparkline_is_the_best_markets_without_its_unfinished_period():
    points = tuple(TrendPoint(at=f"2026-01-0{i}", value=v, partial=i == 3) for i, v in enumerate([40, 50, 2], 1))
    assert ranking_row(report(trends=[trend(country="MY"), trend(points=points)])).sparkline == (40, 50)


def test_products_with_no_index_go_by_amazons_rank_and_then_by_reviews():
    signs = [(400_000, 1), (900_000, 16), (None, 6), (None, 1), (None, None)]
    bare = cup(None, weight_g=None)
    made = [
        report(
            bare,
            amazon=listing(
                monthly_sales=None,
                monthly_sales_growth=None,
                recent_review_growth=None,
                best_seller_rank=rank,
                review_count=reviews,
            ),
            offers=(),
        )
        for rank, reviews in signs
    ]
    keys = [rank_key(ranking_row(each)) for each in made]
    assert {each.score for each in made} == {None} and keys == sorted(set(keys))
