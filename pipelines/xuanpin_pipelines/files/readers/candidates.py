"""The candidates sheet: the seller's own products and figures.

Money is staked on these, so a bad cell changes nothing, and each one is named, as is a column that is not understood.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches
from typing import Any

from xuanpin_contracts.base import Remark, remark
from xuanpin_contracts.errors import BadInput
from xuanpin_contracts.money import MARKET_CURRENCY, Money
from xuanpin_contracts.product import Candidate, GoodsKind, SheetRow, certificate_key
from xuanpin_pipelines.files.options import ReadOptions
from xuanpin_pipelines.files.readers.candidate_columns import CERTIFICATES, COLUMNS, GOODS, LAYOUT
from xuanpin_pipelines.files.readers.quotes import row_currency, supplier_terms
from xuanpin_pipelines.files.tables.layouts import Heading
from xuanpin_pipelines.files.tables.problems import Problems
from xuanpin_pipelines.files.tables.rows import Row, Table, is_bare, likely_price, typed_row, with_unit
from xuanpin_pipelines.files.values import amounts as values
from xuanpin_pipelines.files.values.quotes import MOST_UNITS, plain_weight
from xuanpin_pipelines.files.values.spelling import identifier, one_of, shorten, tidy, unreadable
from xuanpin_pipelines.files.values.units import CENTIMETRES, CURRENCIES, GRAMS

__all__ = ["COLUMNS", "candidate_cells", "edit_candidate", "read_candidates"]

_PRICES = {f"price_{market.lower()}": currency for market, currency in MARKET_CURRENCY.items()}
_TREND_TERMS = [f"keyword_{market.lower()}" for market in MARKET_CURRENCY]
_RATES = ("duty_rate", "ad_rate", "return_rate", "affiliate_rate", "voucher_rate")
_CERTIFICATES = {certificate_key(name): name for name in CERTIFICATES.split("|")}
_SIDES = ("length", "width", "height")
_MEASURED = {"cost", "fixed_cost", "weight_g", "size_cm", *_SIDES, *_PRICES}
_HARMLESS_ASIDE = re.compile("含|不含|[必选]填|可选|optional|required")
_SENTENCE = re.compile(r"^[#*]|[:：，。]| \S+ ")
_AGENCY = "(?:TISI|SIRIM|MCMC|NPRA|NBTC|UN ?38\\.3|MSDS|CCC|CE|FCC)"
_COUNTRY_BEFORE_AGENCY = re.compile(rf"(泰国|马来西亚|马来|Thailand|Thai|Malaysia) ?(?={_AGENCY})", re.IGNORECASE)
_TWO_AGENCIES = re.compile(rf"({_AGENCY}(?:认证)?)(?: ?[和及&] ?| and | )(?={_AGENCY})", re.IGNORECASE)
_BETWEEN_KEYWORDS = re.compile(r"[\r\n、，|#]|(?<!\d),|,(?!\d{3})|(?<=[一-鿿]) ?/ ?(?=[一-鿿])")
_HEDGE = re.compile(r"^(大约|大概|约)|[(（]?(左右|包邮|含运费?)[)）]?$")
_UNIT_IN_TITLE = re.compile(r"(?:单位|币种|units?|currency) ?: ?([^\s,;)]+)")
_LIGHTEST_LIKELY_G = 5
_parse_goods_kind = one_of(GOODS)


def read_candidates(tables: Sequence[Table], options: ReadOptions, problems: Problems) -> list[Candidate]:
    """Only the fields whose columns the sheet has are set, so a sheet of prices leaves stored costs alone."""
    first_rows: dict[str, tuple[int, Candidate]] = {}
    for table in tables:
        _refuse_unit_in_title(table)
        for fault in _header_faults(table):
            problems.add(table.first_row - 1, fault, sheet=table.sheet)
        for row in table.each_row(problems):
            if _is_footnote(row):
                row.leave_out("read.footnote")
                continue
            fields = _fields(row)
            product_id = fields.get("asin") or fields.get("sku")
            if not product_id or row.failed & {"asin", "amazon_link"}:
                row.leave_out("read.no_id")
                continue
            stamp = {"stamp": cell} if (cell := row.word("stamp")) else {}
            candidate = (SheetRow if stamp else Candidate)(product_id=product_id, **fields, **stamp)
            number, first = first_rows.setdefault(product_id, (row.number, candidate))
            if first != candidate:
                row.leave_out("read.repeated_product", product_id=product_id, number=number)
    return [candidate for _, candidate in first_rows.values()]


def edit_candidate(product: Candidate, cells: Mapping[str, str]) -> Candidate:
    """The product with these cells applied, typed as in a sheet under any of their headers. A blank cell clears."""
    row = typed_row(LAYOUT, cells)
    fields = _fields(row)
    row.faults += _header_faults(row.table)
    row.raise_faults()
    edited = product.model_copy(update=fields)
    if fields.keys() & {"asin", "sku"} and product.product_id not in (edited.asin, edited.sku):
        raise BadInput("read.id_changed", product_id=product.product_id)
    return edited


def candidate_cells(product: Candidate) -> dict[str, str]:
    """A cell for each of `COLUMNS`. Each states its unit, so it reads back the same under either header."""
    cells = {field: _written(getattr(product, field)) for field in COLUMNS}
    if not product.asin and not product.sku:
        cells["asin" if values.parse_asin(product.product_id) else "sku"] = product.product_id
    cells["cost"] += "".join(f"; ≥{tier.units} {_written(tier.cost)}" for tier in product.tiers)
    if product.weight_g:
        cells["weight_g"] += " g"
    cells |= {field: "100%" for field in _RATES if getattr(product, field) == 1}
    if product.size_cm:
        cells["size_cm"] = " x ".join(map(_written, product.size_cm)) + " cm"
    return cells


def _written(value: object) -> str:
    if isinstance(value, Money):
        return f"{values.spell(value.amount)} {value.currency}"
    if isinstance(value, tuple):
        return "; ".join(map(str, value))
    return values.as_typed(value)


def _is_footnote(row: Row) -> bool:
    """A sentence under the table would otherwise pass for a SKU."""
    filled = [cell for cell in row.cells if cell.strip()]
    return len(filled) == 1 and _SENTENCE.search(row.text("sku")[:200]) is not None


def _refuse_unit_in_title(table: Table) -> None:
    """单位：美元 above the table does not say which columns it means."""
    for unit in _UNIT_IN_TITLE.findall(tidy(table.title).lower()):
        meant = (
            ["cost", "fixed_cost"] * (CURRENCIES.get(unit, "CNY") != "CNY" or unit in ("$", "万元"))
            + ["weight_g"] * (GRAMS.get(unit, 1) != 1 and "weight_unit" not in table.headings)
            + ["size_cm", *_SIDES] * (CENTIMETRES.get(unit, 1) != 1)
        )
        for heading in (heading for field in meant for heading in table.headings.get(field, ())):
            if not heading.unit and any(map(is_bare, table.column(heading.index))):
                name = shorten(heading.text)
                raise BadInput("read.unit_above_table", unit=unit, name=name)


def _header_faults(table: Table) -> Iterator[Remark]:
    for field in sorted(table.headings.keys() & {*_MEASURED, "stock", "monthly_units"}):
        for heading in table.headings[field]:
            if heading.aside and not _HARMLESS_ASIDE.match(heading.aside):
                name = shorten(heading.text)
                yield remark("read.unknown_unit", name=name)
    for heading in (heading for field in _PRICES for heading in table.headings.get(field, ())):
        if re.search("(?<!不)含税", heading.text):
            name = shorten(heading.text)
            yield remark("read.price_before_tax", name=name)
    if 0 < len(table.headings.keys() & _SIDES) < len(_SIDES):
        yield remark("read.sides_together")


def _fields(row: Row) -> dict[str, Any]:
    """The row's values for the columns that its table has."""
    _check_twin_columns(row)
    currency = row_currency(row)
    terms = supplier_terms(row, currency)
    every = {
        "sku": row.read("sku", identifier),
        "site": row.read("site", values.parse_site),
        "fixed_cost": row.money("fixed_cost", currency),
        "weight_g": _weight(row),
        "size_cm": row.figure("size_cm", _size),
        "stock": row.figure("stock", _units),
        "monthly_units": row.figure("monthly_units", _units),
        **{field: row.measure(field, _rate) for field in _RATES},
        "not_goods": row.read("not_goods", _listed) or (),
        "goods": row.read("goods", _goods) or (),
        "certificates": row.read("certificates", _certificates) or (),
        **{field: _price(row, field, own) for field, own in _PRICES.items()},
        "name": row.word("name"),
        "group": row.word("group"),
        "keyword": row.read("keyword", _keywords),
        **{field: row.read(field, _trend_term) for field in _TREND_TERMS},
    }
    fields = row.settled(every) | terms
    if "currency" in row.failed:
        fields.pop("fixed_cost", None)
    if row.table.headings.keys() >= set(_SIDES) and not fields.get("size_cm"):
        size = _size_from_sides(row)
        if row.failed.isdisjoint(("size_cm", *_SIDES)):
            fields["size_cm"] = size
    return _with_asin(row, fields)


def _with_asin(row: Row, fields: dict[str, Any]) -> dict[str, Any]:
    """A column called just `link` may point to a supplier, so only Amazon's links count there."""
    stated = row.read("asin", values.parse_asin_cell)
    linked = row.read("amazon_link", values.parse_asin_cell) or row.read("link", values.parse_asin)
    asin, site = stated or linked or (None, None)
    if linked and linked[0] == asin:
        site = site or linked[1]
    if asin or row.table.headings.keys() & {"asin", "amazon_link"}:
        fields["asin"] = asin
    if site:
        fields["site"] = site
    return fields


def _check_twin_columns(row: Row) -> None:
    """A sheet may have both 采购价 and 成本. If they disagree, only the seller knows which is meant."""
    for field in sorted(row.table.headings.keys() & _MEASURED):
        filled = {
            row.cell(heading): shorten(heading.text) for heading in row.table.headings[field] if row.cell(heading)
        }
        if len(filled) > 1:
            one, other, *_ = filled.values()
            row.refuse(field, remark("read.twin_columns", one=one, other=other))


def _price(row: Row, field: str, currency: str) -> Money | None:
    def parse(text: str, heading: Heading) -> Money:
        money = row.parse_money(_HEDGE.sub("", text), heading, currency)
        if not money.amount:
            raise unreadable(text, "read.not_above_zero")
        return likely_price(text, money) if field in _PRICES else money

    return row.measure(field, parse)


def _units(text: str, mark: str | None) -> int:
    units = values.parse_count(text, mark)
    if units > MOST_UNITS:
        raise unreadable(text, "read.number_too_large")
    return units


def _weight(row: Row) -> float | None:
    def parse(text: str, heading: Heading) -> float:
        text, unit = plain_weight(text), row.word("weight_unit") or heading.unit
        if not is_bare(text):
            return values.parse_grams(text, mark=row.table.mark(heading))
        grams = values.parse_grams(f"{text} {unit}", mark=row.table.mark(heading))
        lightest = 1 if unit else 100 if row.table.judge(heading, _mostly_kilograms) else _LIGHTEST_LIKELY_G
        if grams < lightest:
            raise unreadable(text, "read.very_light")
        return grams

    return row.measure("weight_g", parse)


def _mostly_kilograms(cells: Iterator[str]) -> bool:
    """Among 0.5 and 1.2, a 12 is no more likely to be in grams than they are."""
    light = [re.fullmatch(r"[0-4]([.,]\d+)?", tidy(cell)) is not None for cell in cells if is_bare(cell)]
    return sum(light) >= len(light) / 2 > 0


def _size(text: str, mark: str | None) -> tuple[float, float, float]:
    size = values.parse_size(_HEDGE.sub("", text), mark)
    if is_bare(text) and max(size) < 1:
        raise unreadable(text, "read.very_small")
    return size


def _size_from_sides(row: Row) -> tuple[float, float, float] | None:
    length, width, height = (row.figure(side, values.parse_centimetres) for side in _SIDES)
    if length and width and height:
        return length, width, height
    if (length or width or height) and row.failed.isdisjoint(_SIDES):
        row.refuse("size_cm", remark("read.sides_missing"))
    return None


def _rate(text: str, heading: Heading) -> float:
    # A workbook stores a cell that shows 5% as 0.05, whatever its header says.
    if heading.unit == "%" and is_bare(text) and 0 < values.parse_number(text, ".") < 1:
        raise unreadable(text, "read.percent_header")
    rate = values.parse_ratio(with_unit(text, heading))
    if rate == 1 and "%" not in tidy(with_unit(text, heading)):
        raise unreadable(text, "read.one_percent")
    return rate


def _keywords(text: str) -> str | None:
    if not _BETWEEN_KEYWORDS.search(text):
        return text
    return ";".join(filter(None, map(str.strip, _BETWEEN_KEYWORDS.split(text)))) or None


def _trend_term(text: str) -> str:
    """A Chinese spreadsheet saves CSV as GBK, with a ? for each Thai or Vietnamese letter."""
    if "?" in text:
        raise unreadable(text, "read.lost_letters")
    return text


def _listed(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(part for each in re.split(r"[;；,，、/+|\r\n]", text) if (part := tidy(each))))


def _certificates(text: str) -> tuple[str, ...]:
    """泰国TISI认证 is TISI's. Other words stay, so that TISI申请中 (applied for) never passes for the certificate."""
    names = _listed(_TWO_AGENCIES.sub(r"\1;", _COUNTRY_BEFORE_AGENCY.sub("", text)))
    for name in names:
        key = certificate_key(name)
        letters = re.split("[^a-z0-9]", key)[0]
        known = not _CERTIFICATES.keys().isdisjoint({key, letters, letters.rstrip("0123456789")})
        if not known and (nearest := get_close_matches(letters, _CERTIFICATES, n=1, cutoff=0.7)):
            raise unreadable(name, "read.misspelt_certificate", nearest=_CERTIFICATES[nearest[0]])
    return names


def _goods(text: str) -> tuple[GoodsKind, ...]:
    words = (word for part in _listed(text) for word in ([part] if part.isascii() else part.split()))
    kinds = tuple(dict.fromkeys(map(_parse_goods_kind, words)))
    if "general" in kinds and len(kinds) > 1:
        raise unreadable(text, "read.general_alone")
    return kinds
