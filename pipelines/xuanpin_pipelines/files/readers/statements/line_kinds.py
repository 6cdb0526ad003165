"""Sorts a statement's lines by their names. Fees come and go with a platform's programmes, so none is listed."""

import re
from functools import lru_cache

from xuanpin_contracts.statements import LineKind
from xuanpin_pipelines.files.values.spelling import tidy

_BRACKETED = re.compile(r"\(.*?\)")
# The first that fits wins: a free-shipping programme's fee is no freight, and a refunded commission is no refund.
_WORDS: tuple[tuple[LineKind, str], ...] = (
    ("affiliate", r"affiliat|afiliasi|\bams\b|liên kết|联盟"),
    ("ads", r"top.?up|isi saldo|\bgmv\b|\bads\b|iklan|sponsored (disc|sol|max|prod)|nạp tiền|เติมเงิน|โฆษณา|广告"),
    ("adjustment", r"compensat|reimburs|\bclaim|penalt|kompensasi|bồi thường|赔|罚"),
    ("tax", r"\b(tax|vat|gst|sst|pph|ppn|duty|duties)\b|pajak|thuế|ภาษี|税"),
    (
        "fee",
        r"(service|program|programme|max) fee|biaya (layanan|program|gratis)|phí dịch vụ|ค่าบริการ|ค่าธรรมเนียม|服务费",
    ),
    ("freight", r"shipping|logistic|delivery|return to seller|ongkir|kirim|vận chuyển|จัดส่ง|运费|物流"),
    ("fee", r"commission|\bfees?\b|biaya|komisi|phí|佣金|手续费"),
    ("voucher", r"voucher|promot|discount|rebate|coin|diskon|koin|penyesuaian penjual|ưu đãi|trợ giá|hoàn xu"),
    ("voucher", r"ส่วนลด|折扣|优惠券|回扣"),
    ("refund", r"refund|chargeback|pengembalian|hoàn (lại|tiền|trả)|คืน|退款"),
    ("sales", r"item price|harga (barang|produk)|giá trị sản phẩm|ค่าสินค้า|货款"),
)


@lru_cache(maxsize=1024)
def kind_of(name: str, otherwise: LineKind = "fee") -> LineKind:
    words = _BRACKETED.sub("", tidy(name[:200]).lower())
    return next((kind for kind, pattern in _WORDS if re.search(pattern, words)), otherwise)
