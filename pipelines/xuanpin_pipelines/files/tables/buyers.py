"""Tells a table that may hold buyers' names, addresses and telephone numbers, whatever its layout. None is shown."""

import re
from collections.abc import Iterable

from xuanpin_pipelines.files.tables.layouts import header_key

HIDDEN = "***"
_HEADER = re.compile(  # As `header_key` spells them.
    "order(id|no|number|sn)|tracking(no|number|code)|recipient|receiver|consignee|^address|(ing|ery|mail)address"
    "|^(buyer|customer)?(phone|mobile|tel(ephone|efon)?|email)(no|number)?$"
    "|[订訂运]单编?号|收[件货]|^(详细|买家)?地址$|电话|電話|手[机機]号|姓名"
    "|คำสั่งซื้อ|ผู้รับ|ที่อยู่|เบอร์โทร|โทรศัพท์|madonhang|nguoinhan|diachi|dienthoai"
    "|(no|nomor|id)pesanan|penerima|alamat|telepon"
)
_CONTACT = re.compile(
    r"(\(?\+|\(?0)[ ()-]*([\d*][ ()-]*){9,14}|(1[3-9]|6[0-6]|84)[\d*]{9}|[\w.+*-]+@[\w*-]+\.[\w.]+", re.ASCII
)


def names_buyers(headers: Iterable[str]) -> bool:
    return any(_HEADER.search(header_key(header[:100])) for header in headers)


def is_contact(cell: str) -> bool:
    """A telephone number, which a platform may have starred out in part, or an e-mail address."""
    return len(cell) < 100 and _CONTACT.fullmatch(cell.strip()) is not None
