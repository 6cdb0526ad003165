"""What the user may settle about a file, and the limits on what is read."""

from pydantic import Field

from xuanpin_contracts.base import Contract
from xuanpin_contracts.errors import TooLarge

MAX_FILE_BYTES = 100 * 1024 * 1024
MAX_UNPACKED_BYTES = 500 * 1024 * 1024
MAX_ROWS = 1_000_000
MAX_CELLS = 25_000_000
MAX_JSON_DEPTH = 100
MAX_PRODUCTS = 50_000
"""In one run, and so in one file: storing a longer list would take long, and no report could follow."""


class ReadOptions(Contract):
    """`currency` applies only to amounts that name none; `timezone` only to times that name none."""

    encoding: str | None = None
    currency: str | None = None
    timezone: str = "Asia/Shanghai"
    columns: dict[str, str] = Field({}, description="A field for a header. A blank one takes back what was remembered")
    remembered: dict[str, dict[str, str]] = Field({}, description="Earlier `columns`, by their table's `header_set`")


def check_size(file_bytes: int) -> None:
    if file_bytes > MAX_FILE_BYTES:
        limit = MAX_FILE_BYTES // 2**20
        raise TooLarge("read.too_large", limit=limit)


def too_many_rows() -> TooLarge:
    return TooLarge("read.too_many_rows", limit=MAX_ROWS)
