from datetime import date, timedelta
from decimal import Decimal

from hypothesis import given
from hypothesis import strategies as st

from xuanpin_contracts.statements import AdSpend, Goods, Item, Line, OrderRow, Settlement
from xuanpin_pipelines.results.books import keep_books
from xuanpin_pipelines.results.tally import share, total

DAY = date(2026, 7, 10)
ROW = {"platform": "shopee", "currency": "THB", "row": 1}


def ordered(order_id, sku, value=100, *, quantity=1, returned=0, state="sold", title="", **more):
    item = Item(Goods(sku, title=title), quantity, Decimal(value), returned)
    return OrderRow(**ROW | more, order_id=order_id, ordered_on=DAY, state=state, item=item)


def paid(order_id, *, later=0, items=(), **amounts):
    lines = tuple(Line(kind, kind, Decimal(amount)) for kind, amount in amounts.items())
    amount = sum(line.amount for line in lines)
    return Settlement(
        **ROW, order_id=order_id, settled_on=DAY + timedelta(later), amount=amount, lines=lines, items=items
    )


def ad(amount, first=0, last=0, goods=Goods(listing="7", title="Cup")):  # noqa: B008
    return AdSpend(**ROW, first_day=DAY + timedelta(first), last_day=DAY + timedelta(last), amount=amount, goods=goods)


def books(*files):
    rows = [(number, row) for number, file in enumerate(files) for row in file]
    return list(keep_books("shopee", sorted(rows, key=lambda filed: getattr(filed[1], "order_id", "-"))))


def sums(*files):
    ((_, accounts),) = books(*files)
    names = {account.goods.sku or account.goods.listing or account.holder for account in accounts}
    return {
        name: total(
            d for a in accounts if (a.goods.sku or a.goods.listing or a.holder) == name for d in a.days.values()
        )
        for name in names
    }


cents = st.integers(-(10**6), 10**6).map(lambda n: Decimal(n) / 100)


@given(cents, st.lists(st.integers(0, 1000).map(Decimal), min_size=1, max_size=6))
def test_shares_add_up_and_none_is_a_cent_off(amount, weights):
    parts = share(amount, weights, Decimal("0.01"))
    exact = [amount * weight / sum(weights) if any(weights) else amount / len(weights) for weight in weights]
    assert sum(parts) == amount
    assert all(abs(part - each) < Decimal("0.01") for part, each in zip(parts, exact, strict=True))


def test_an_orders_fees_are_shared_by_value_to_the_cent():
    found = sums([ordered("1", sku) for sku in "ABC"] + [ordered("1", "D", 300)], [paid("1", sales=600, fee="-100.01")])
    assert sorted(tally.payout for tally in found.values()) == [*map(Decimal, ("83.33", "83.33", "83.33", "250.00"))]


def test_a_later_refund_goes_to_what_was_returned_and_sells_nothing_twice():
    before = [ordered("1", "A"), ordered("1", "B")]
    after = [ordered("1", "A"), ordered("1", "B", returned=1)]
    sale, refund = paid("1", sales=200, fee=-20), paid("1", later=9, refund=-100)
    found = sums(after, before, [sale], [sale, refund], [refund])
    assert [(found[sku].payout, found[sku]["units"]) for sku in "AB"] == [(90, 1), (-10, 1)]


def test_two_like_rows_of_one_file_both_count():
    fee = paid("", fee=-5)
    assert sums([fee, fee], [fee], [paid("", later=30, fee=-5)])["shop"].payout == -15


entries = st.builds(paid, st.sampled_from(["", "1", "2", "3"]), later=st.integers(0, 1), sales=cents, fee=cents)
items = st.builds(
    ordered,
    st.sampled_from("124"),
    st.sampled_from("AB"),
    st.integers(0, 9),
    state=st.sampled_from(["sold", "cancelled"]),
)


@given(st.lists(entries, min_size=1, max_size=6), st.lists(st.lists(items, max_size=3), max_size=3), st.randoms())
def test_every_amount_is_there_once_whatever_the_files_and_their_order(statement, exports, chance):
    files = [statement, chance.sample(statement, len(statement) // 2), *exports]
    kept = books(*files)
    assert sum(total(account.days.values()).payout for _, accounts in kept for account in accounts) == sum(
        entry.amount for entry in statement
    )
    assert books(*reversed(files)) == kept


def test_a_cancellation_outlives_an_older_export_and_a_payment_an_unpaid_one():
    old, new = (
        [ordered("1", "A"), ordered("2", "A", state="unpaid")],
        [ordered("1", "A", state="cancelled"), ordered("2", "A")],
    )
    assert sums(old, new)["A"]["units"] == sums(new, old)["A"]["units"] == 1


def test_a_sale_undone_before_it_was_sent_is_no_return():
    found = sums([ordered("1", "A"), ordered("2", "A")], [paid("1", sales=100, refund=-100), paid("2", sales=100)])
    assert (found["A"]["units"], found["A"]["refund"]) == (1, 0)


def test_a_statement_without_its_orders_waits_for_them():
    assert sums([paid("1", sales=100, fee=-10)])["orders"].payout == 90


def test_goods_known_by_title_alone_get_their_sku_and_a_quantity_at_the_usual_price():
    three = Item(Goods(listing="7", title="Cup"), None, Decimal(300))
    found = sums([ordered("1", "A", title="Cup")], [paid("2", sales=300, items=(three,))])
    assert (found["A"]["units"], found["A"]["guessed"], found["A"].payout) == (4, 3, 300)


def test_orders_of_no_known_currency_join_the_only_shop():
    assert (
        sums([ordered("1", "A", currency=None), ordered("2", "A", currency=None)], [paid("1", sales=9)])["A"]["units"]
        == 2
    )


def test_overlapping_ads_exports_count_once():
    sales = [ordered("1", "A", title="Cup")]
    week, fortnight = [ad(30, 0, 6), ad(40, 0, 6)], [ad(100, -7, 6)]
    whole_shop = [ad(10, day, day, None) for day in range(-7, 7)]
    assert sums(sales, week, fortnight, week)["A"]["ad_spend"] == 100
    found = sums(sales, fortnight, whole_shop)
    assert (found["A"]["exported"], found["shop"]["exported"], found["A"]["ad_spend"]) == (100, 40, 140)


def test_ad_credit_bought_from_the_payout_is_no_second_cost():
    sales, credit = [ordered("1", "A", title="Cup")], [paid("", ads=-500)]
    assert sums(sales, credit)["A"]["ad_spend"] == 500
    found = sums(sales, credit, [ad(70, -3, 3)])
    assert (found["A"]["ad_spend"], found["shop"].payout) == (70, -500)


def test_a_years_ads_are_not_charged_to_a_weeks_orders():
    assert sums([ordered("1", "A", title="Cup")], [ad(365, -364, 0)])["A"]["ad_spend"] == 8
