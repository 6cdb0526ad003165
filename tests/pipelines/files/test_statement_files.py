from collections import Counter
from datetime import date
from decimal import Decimal

import pytest

from sales_cases import ads_export
from sheet_files import faults, money, only, read, workbook
from xuanpin_contracts.errors import BadInput
from xuanpin_contracts.statements import Goods, Item
from xuanpin_pipelines.files.readers.statements.exports import add_up
from xuanpin_pipelines.files.readers.statements.line_kinds import kind_of


def rows(text):
    return [line.strip().split("|") for line in text.strip().splitlines()]


def book(*sheets, name="file.xlsx"):
    return read(workbook(*map(rows, sheets)), name)


def kinds(entry):
    found = Counter()
    for line in entry.lines:
        found[line.kind] += line.amount
    return dict(found)


BY_ORDER = """
Username (Seller)|From|to
mine|2026-06-16|2026-06-22
Order ID|Username (Buyer)|Payout Completed Date|Original Product Price|Seller Product Promotion|Voucher Sponsored by Seller|Buyer Paid Shipping Fee|3rd Party Logistics - Defined Shipping Fee|AMS Commission Fee|A Fee Of Next Year|Total Released Amount (₱)|Lost Compensation
2606A1|Buyer-1|2026-06-16|500|-50|-20|40|-55|-30|-25|360|999
2606A2|Buyer-2|2026-06-17|200|0|0|0|0|0|-10.50|189.50|0
"""  # noqa: E501
ADJUSTMENTS = """
Total Adjustment Amount||||-120
Sequence No.|Adjustment Complete Date|Adjustment Type Description|Adjustment Amount|Linked Order No.
1|2026-06-19|Refund after payout|-120|2605B7
Total Amount|||-120
"""


def test_shopees_income_takes_the_columns_up_to_its_total_and_the_adjustments():
    reading = book("3. Total Released Amount|||549.5", BY_ORDER, ADJUSTMENTS)
    first, _, adjustment = reading.records
    assert (reading.kind, faults(reading)) == ("settlements", [])
    assert kinds(first) == {"sales": 500, "discount": -50, "voucher": -20, "freight": -15, "affiliate": -30, "fee": -25}
    assert first.lines[-1].name == "A Fee Of Next Year"
    assert (adjustment.order_id, kinds(adjustment)) == ("2605B7", {"refund": -120})
    assert (add_up(reading.records).orders, add_up(reading.records).payout) == (2, money("429.50 PHP"))
    assert "Buyer" not in "".join(str(entry) for entry in reading.records).replace("Buyer Paid", "")


@pytest.mark.parametrize(
    ("sheets", "said"),
    [
        (["3. Total Released Amount|||600", BY_ORDER], "add up to 549.50 PHP, but the file's own total is 600 PHP"),
        ([BY_ORDER, ADJUSTMENTS.replace("Amount|||-120", "Amount|||-150")], "own total is -150 PHP"),
        ([BY_ORDER.replace("|360|", "|350|")], "In 1 rows the lines do not add up"),
    ],
)
def test_a_sum_that_differs_from_the_files_own_is_told(sheets, said):
    reading = book(*sheets)
    assert [said in text for _, text in faults(reading)] == [True]
    assert all(sum(line.amount for line in entry.lines) == entry.amount for entry in reading.records)


def test_adjustments_under_unknown_headers_are_not_passed_over_in_silence():
    data = workbook(rows(BY_ORDER), finish=lambda book, _: book.add_worksheet("Adjustment").write_row(0, 0, ["?", -9]))
    assert "were not counted" in faults(read(data, "file.xlsx"))[0][1]


def test_shopees_income_by_item_counts_each_order_once_and_keeps_what_it_held():
    sheet = """
    Informasi Pesanan|||||Rincian Jumlah Pelepasan Dana|||Buyer Info
    |||||Subtotal Pesanan|Biaya Platform|Pajak
    Lihat berdasarkan|No. Pesanan|ID Produk|Nama Produk|Tanggal Dana Dilepaskan|Harga Produk|Biaya Administrasi|PPh 22|Jumlah Dibayar Pembeli
    Order|2608K1|-|-|2026-08-06|150000|-12000|-750|151000
    Sku|2608K1|111|Kemeja|2026-08-06|100000|-8000|-500|-
    Sku|2608K1|222|Celana|2026-08-06|50000|-4000|-250|-
    """  # noqa: E501
    (entry,) = book("Ringkasan|||Rp\n3. Total yang Dilepas|||137250", sheet).records
    assert (entry.payout, kinds(entry)) == (money("137250 IDR"), {"sales": 150000, "fee": -12000, "tax": -750})
    assert entry.items[1] == Item(Goods(listing="222", title="Celana"), None, Decimal(50000))


@pytest.mark.parametrize(
    ("header", "currency"),
    [
        ("No. Pesanan,Tanggal Dana Dilepaskan,Harga Asli Produk,Biaya Administrasi,Total Penghasilan", "IDR"),
        ("订单编号,拨款完成日期,商品原价,佣金,拨款金额 (RM)", "MYR"),
        ("หมายเลขคำสั่งซื้อ,วันที่โอนชำระเงินสำเร็จ,สินค้าราคาปกติ,ค่าคอมมิชชั่น,จำนวนเงินทั้งหมดที่โอนแล้ว (฿)", "THB"),
        ("Mã đơn hàng,Ngày hoàn thành thanh toán,Giá sản phẩm,Phí cố định,Tổng tiền đã thanh toán", "VND"),
        (
            "Order ID,Payout Completed Date,Original Product Price,Commission (GST),Total Released Amount ($)",
            "SGD",
        ),
    ],
)
def test_each_sites_headers_give_its_currency(header, currency):
    entry = only(f"{header}\n26A1,2026-08-06,90000,-9000,81000\n")
    assert (entry.payout, kinds(entry)) == (money(f"81000 {currency}"), {"sales": 90000, "fee": -9000})


def test_a_statement_that_names_no_currency_asks_for_it():
    plain = "Order ID,Payout Completed Date,Original Product Price,Total Released Amount\n26A1,2026-08-06,90,90\n"
    with pytest.raises(BadInput, match="--currency"):
        read(plain)
    assert only(plain, currency="MYR").currency == only(plain, "Income.released.my.20260801.csv").currency == "MYR"


@pytest.mark.parametrize(
    "header",
    [
        "Transaction Date,Fee Name,Seller SKU,Lazada SKU,Amount,VAT in Amount,Order No.,Order Item No.",
        "Transaction Date,Fee Name,Seller SKU,Lazada SKU,Amount(Include Tax),VAT Amount,Order Number,Order Line ID",
    ],
)
def test_lazadas_rows_are_fees_of_units_or_the_shops_own(header):
    reading = read(
        f"""{header}
14-Jun-2026,Item Price Credit,CUP-1,49_MY-29,"1,340.00",0,1001,11
14-Jun-2026,Payment Fee,CUP-1,49_MY-29,-8.04,0.86,1001,11
20-Jun-2026,Reversal Item Price,CUP-1,49_MY-29,-340,0,1002,12
15-Jun-2026,Withholding Tax (LZD - Adj Debit),,,-43.87,0,0,
"""
    )
    assert [(entry.order_id, entry.unit_id, *kinds(entry)) for entry in reading.records] == [
        ("1001", "11", "sales"),
        ("1001", "11", "fee"),
        ("1002", "12", "refund"),
        ("", "", "tax"),
    ]
    assert (add_up(reading.records).orders, add_up(reading.records).payout) == (1, money("948.09 MYR"))


def test_tiktoks_tree_of_subtotals_is_read_at_one_level():
    sheet = """
    Order/adjustment ID  |Type |Order settled time|Currency|Total settlement amount|Total revenue|Subtotal before discounts|Seller discounts|Total fees|Transaction fee|Seller shipping fee|Actual shipping fee|Customer shipping fee|Affiliate Commission|Affiliate commission before PIT|SFP service fee|Ajustment amount|Related order ID|Customer payment|Shopping center items
    5799316350525027131|Order|2026/06/20|THB|650|900|1000|-100|-250|-30|-20|-70|50|-150|-150|-50|0|5799316350525027131|950|1731027198218307003 * 2;
    7500000000000000001|GMV Payment for TikTok Ads|2026/06/21|THB|-300|0|0|0|0|0|0|0|0|0|0|0|-300|/|0|/
    7500000000000000002|Logistics reimbursement|2026/06/21|THB|80|0|0|0|0|0|0|0|0|0|0|0|80|5799316350525027999|0|/
    """  # noqa: E501
    reading = book(sheet, "Currency|THB\nTotal settlement amount||430")
    order, ads, claim = reading.records
    assert faults(reading) == []
    assert kinds(order) == {"sales": 1000, "discount": -100, "fee": -80, "freight": -20, "affiliate": -150}
    assert order.items == (Item(Goods(listing="1731027198218307003"), 2),)
    assert (ads.order_id, kinds(ads)) == ("", {"ads": -300})
    assert (claim.order_id, kinds(claim)) == ("5799316350525027999", {"adjustment": 80})
    assert "own total is 431 THB" in faults(book(sheet, "Total settlement amount||431"))[0][1]


def test_shopees_orders_in_rupiah_with_cancelled_and_refused_ones():
    reading = read(
        """No. Pesanan;Status Pesanan;Alasan Pembatalan;Waktu Pesanan Dibuat;SKU Induk;Nomor Referensi SKU;Harga Setelah Diskon;Jumlah;Nama Penerima
26A1;Selesai;;2026-07-07 23:59;KEMEJA;;82.500;2;Buyer-1
26A2;Batal;Ubah pesanan;2026-07-07 07:04;;K-XL;1.082.500;1;Buyer-2
26A3;Batal;Alasan: Pengiriman gagal;2026-07-08 07:04;;K-XL;82.5;1;Buyer-3
26A4;Belum Bayar;;2026-07-08 07:04;;K-XL;82.500;1;Buyer-4
"""  # noqa: E501
    )
    assert [(row.sold_as, row.state, row.item.value) for row in reading.records] == [
        ("KEMEJA", "sold", 165_000),
        ("K-XL", "cancelled", 1_082_500),
        ("K-XL", "refused", 82_500),
        ("K-XL", "unpaid", 82_500),
    ]
    assert (reading.kind, reading.records[0].ordered_on, faults(reading)) == ("orders", date(2026, 7, 7), [])


def test_lazadas_orders_have_a_row_a_unit():
    row = only(
        "orderItemId,sellerSku,lazadaSku,createTime,orderNumber,unitPrice,itemName,status\n"
        "91,T1,49_PH-29,08 May 2026 09:54,1001,320.00,Lamp,returned\n"
    )
    assert (row.currency, row.unit_id, row.item.quantity, row.item.returned) == ("PHP", "91", 1, 1)


@pytest.mark.parametrize(
    ("times", "first"),
    [
        (["05/09/2026 3:46:09 PM", "05/04/2026 5:37:08 PM"], date(2026, 5, 9)),
        (["09/05/2026 15:46:09", "04/05/2026 17:37:08"], date(2026, 5, 9)),
        (["05/09/2026 15:46:09", "05/04/2026 17:37:08"], date(2026, 5, 9)),
    ],
)
def test_tiktoks_orders_skip_the_descriptions_and_read_days_that_lie_together(times, first):
    head = "Order ID,Order Status,SKU ID,Seller SKU,Quantity,SKU Unit Original Price,SKU Seller Discount,Created Time\n"
    described = "Platform unique order ID.,Current status.,,,,,,Order created time.\n"
    reading = read(head + described + "".join(f"5781\t,Shipped,17,T1,2,THB 320,THB 40,{at}\n" for at in times))
    row = reading.records[0]
    assert (faults(reading), row.ordered_on, row.worth) == ([], first, money("600 THB"))


@pytest.mark.parametrize("order_id", ["1001234567", "1001234567.0", "1,001,234,567", "1 001 234 567"])
def test_an_order_number_that_a_spreadsheet_formatted_is_the_same_order(order_id):
    head = "Transaction Date;Fee Name;Lazada SKU;Amount;Order No.\n"
    entry = only(f"{head}2026-06-14;Item Price Credit;49_MY-29;3.4E+02;{order_id}\n")
    assert (entry.order_id, entry.amount) == ("1001234567", 340)


def test_a_lone_day_that_reads_both_ways_is_refused():
    with pytest.raises(BadInput, match="month"):
        read("Transaction Date,Fee Name,Lazada SKU,Amount,Order No.\n06/08/2026,Commission,49_MY-29,-3,1001\n")


def test_a_cell_that_cannot_be_read_is_never_quoted():
    head = "Order ID,Order Status,Order Creation Date,SKU Reference No.,Quantity\n"
    reading = read(head + "26A1,Completed,2026-07-07,T1,1\n26A2,Completed,12 Buyer Road,T1,+66 81 234 5678\n")
    ((row, said),) = faults(reading)
    assert (row, len(reading.records)) == (3, 1)
    assert "Order Creation Date" in said
    assert "Buyer Road" not in reading.model_dump_json() and "5678" not in reading.model_dump_json()


@pytest.mark.parametrize("header", ["Order No.,SKU,Cost,Buyer", "订单号,商品名称,售价,收件人"])
def test_orders_in_an_unknown_layout_pass_for_neither_candidates_nor_rivals(header):
    with pytest.raises(BadInput, match="has order numbers"):
        read(f"{header}\n1001,CUP-1,399,Somchai\n", currency="THB")


def test_a_locked_workbook_says_how_to_open_it():
    locked = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600) + "EncryptedPackage".encode("utf-16-le") + bytes(600)
    with pytest.raises(BadInput, match="locked with a password"):
        read(locked, "Order.all.xlsx")


def test_shopees_ads_take_their_days_and_currency_from_the_title():
    reading = read(ads_export(date(2026, 7, 1), date(2026, 7, 9), ("Cup", 111, "1250.50"), ("Shop ad", "-", 80)))
    cup, shop = reading.records
    assert (cup.first_day, cup.last_day, cup.spend) == (date(2026, 7, 1), date(2026, 7, 9), money("1250.50 THB"))
    assert (cup.goods, shop.goods) == (Goods(listing="111", title="Cup"), Goods())


def test_tiktoks_ads_by_day_and_by_creative():
    by_day = "By Day,Cost,SKU orders (Current shop),Currency\n2026-07-01,2362240.000,3,IDR\n2026-07-02,500.000,0,IDR\n"
    reading = read(by_day + "-,2362740.000,3,IDR\n")
    assert (faults(reading), [row.amount for row in reading.records]) == ([], [2362240, 500])
    assert "own total is 9 IDR" in faults(read(by_day + "-,9,3,IDR\n"))[0][1]
    by_creative = "Campaign name,Product ID,Cost,SKU orders,Currency\nMax,1729,35.5,2,MYR\n"
    row = only(by_creative, "creative data 2026-07-01 00 ~ 2026-07-07 23.csv")
    assert (row.goods.listing, row.last_day) == ("1729", date(2026, 7, 7))
    with pytest.raises(BadInput, match="which days"):
        read(by_creative)


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("Free Shipping Max Fee", "fee"),
        ("Biaya Gratis Ongkir XTRA - Ukuran Biasa (Kategori F)", "fee"),
        ("Gratis Ongkir dari Shopee", "freight"),
        ("Ongkos Kirim Pengembalian Barang", "freight"),
        ("Voucher Xtra Service Fee", "fee"),
        ("Promotional Charges Vouchers", "voucher"),
        ("Reversal Commission", "fee"),
        ("Sponsored Affiliates", "affiliate"),
        ("Affiliate Shop Ads commission", "affiliate"),
        ("Biaya Isi Saldo Otomatis (dari Penghasilan)", "ads"),
        ("Logistic Issue Adjustment/Compensation", "adjustment"),
        ("Jumlah Pengembalian Dana ke Pembeli", "refund"),
        ("联盟营销方案佣金", "affiliate"),
        ("卖家支付运费", "freight"),
    ],
)
def test_a_line_is_sorted_by_its_name(name, kind):
    assert kind_of(name) == kind
