"""What a download is called: its media type, and a product id as a file name or an anchor."""

import hashlib
import re

MEDIA_TYPES = {
    "json": "application/json",
    "markdown": "text/markdown",
    "html": "text/html",
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
_SAFE_ANYWHERE = re.compile(r"[A-Z0-9\u4e00-\u9fff][A-Z0-9\u4e00-\u9fff_-]{0,59}")
_WINDOWS_DEVICE = re.compile("CON|PRN|AUX|NUL|(COM|LPT)[0-9]")


def safe_name(product_id: str) -> str:
    """The id itself where every system can hold it. Otherwise a hash is added, since `a/b`, `a:b` and `A:B` differ."""
    if _SAFE_ANYWHERE.fullmatch(product_id) and not _WINDOWS_DEVICE.fullmatch(product_id):
        return product_id
    readable = re.sub(r"[^A-Za-z0-9\u4e00-\u9fff-]", "_", product_id)[:40]
    return f"{readable}~{hashlib.sha256(product_id.encode()).hexdigest()[:10]}"
