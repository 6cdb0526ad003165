"""A search that would fill one of a report's gaps."""

from typing import Literal

from pydantic import Field

from xuanpin_contracts.base import Contract, Market, Remark

Site = Literal["shopee", "lazada", "1688", "trends", "xiaohongshu"]
Gap = Literal["rivals", "suppliers", "trend", "notes"]


class Search(Contract):
    """`words` is None until the sheet's `column` gives them."""

    product_id: str
    finds: Gap
    source: Site
    market: Market | None = None
    site: Remark
    column: str
    words: str | None
    url: str | None
    by_model: bool = Field(False, description="A model chose the words, for the seller to check")
