"""What suppliers write in a chat window: prices with their terms, least orders, lead times and weights.

A text is read only if every word of it is understood. What is left over could change the figure, so it is refused.
"""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import ROUND_UP, Decimal
from itertools import pairwise
from math import ceil

from xuanpin_contracts import numerals
from xuanpin_contracts.errors import BadInput
from xuanpin_contracts.money import Money
from xuanpin_contracts.product import Tier
from xuanpin_pipelines.files.values.amounts import parse_count, parse_grams
from xuanpin_pipelines.files.values.spelling import tidy_value, unreadable
from xuanpin_pipelines.files.values.units import CURRENCIES, GRAMS, PIECE, SHARED_SIGNS

MOST_UNITS = 10**7
_LONGEST_LEAD_DAYS = 365


def _any(names: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(names, key=len, reverse=True)))


_N = r"\d+(?:,\d{3})*(?:\.\d+)?"
_WHOLE = r"(?<![\d.])\d+(?:,\d{3})*(?:(?:\.\d)?k)?(?!\.?\d)"
_TO = r" ?[-~到至] ?"
_SIGN = rf"(?<![a-z])(?:{_any(CURRENCIES | SHARED_SIGNS)})(?![a-z])"
_AMOUNT = rf"(?:(?:{_SIGN}) ?)?{_N}(?: ?(?:{_SIGN}))?"
_DOZEN, _CARTON = "打|dozens?|doz|dz", "箱|包(?![邮运装税])|袋|捆|cartons?|ctns?|box(?:es)?|packs?"
_COUNTER = rf"{PIECE}|{_DOZEN}|{_CARTON}"
_EACH = rf"(?:/|每|per )? ?(?:{PIECE})|each"
_EXTRA = "运费|邮费|快递费?|物流费?|运|包装费?|shipping|freight"
_ABOUT = r"大约|大概|差不多|约为?|≈|左右|上下|approx\.?|about|around"

_ONE = re.compile(rf"(?<!{numerals.NUMERAL})一(?=(?:{_COUNTER})(?!起|以上|代发))")
_NUMERALS = re.compile(rf"(?<![a-z])(?:\d+(?:\.\d+)?(?=[百千万]))?{numerals.NUMERAL}+(?:点{numerals.DIGIT}+)?")
_NOT_A_COUNT = rf"(?![\d.]| ?(?:{_COUNTER}|以上))"
_YUAN = re.compile(rf"(?<![\d.])(\d+)[块元](?:(\d)[毛角](\d)?分?|(半)|0?(\d)分|(\d\d?)){_NOT_A_COUNT}钱?")
_JIAO = re.compile(rf"(?<![\d.])(\d)[毛角](\d)?分?{_NOT_A_COUNT}钱?")
_NO_PRICE = re.compile("面议|电议|议价|详谈|私聊|咨询|询价|时价|另议|negotia|on request|contact")
# Remarks that change no figure.
_REMARK = re.compile(
    r"(?:江浙沪皖?|全国|省内|[广浙][东江]省?内?)包邮|包邮到[一-鿿]{2,3}|可议价?|可小刀|"
    rf"满 ?{_N} ?(?:{_COUNTER}|元)?包邮|(?<!不)[含包] ?{_N} ?[元块]?(?:运费|邮费)"
    rf"|(?<!不)[含包](?:运费|邮费) ?{_N} ?[元块]?"
    rf"|[不未]?[含包](?:\d+%|\d+个?点)?(?:增值)?税(?:票|运费?|价)?|不?[含开带]专?发?票|量大[从更]?优惠?|[1一]件代发|{_ABOUT}"
    r"|\b(?:exw|fob)\b|(?:incl|excl)\w*\.? (?:tax|vat)"
)
_PERIOD = (
    rf"(?<![\d.])(?:半|\d+(?:{_TO}\d+)?) ?个?(?:天|工作日|周|星期|礼拜|月|小时|(?:working |business )?days?|weeks?)"
)
_LEAD = re.compile(
    rf"(?:交货?期|货期|lead time|ships? (?:with)?in)[ :约]*({_PERIOD})(?:以?内)?"
    rf"|({_PERIOD})(?:以?内|左右)?[发出交]货|(现货|当天发货)"
)
_FREIGHT_UNPRICED = re.compile(
    rf"[不未]?[含包免](?:{_EXTRA}|邮)"
    rf"|(?:\+|另加|加)?(?:{_EXTRA})(?:另[算计付加]|自[理付]|到付| included| extra)?|到付|自提|free"
)
_FREIGHT = re.compile(
    rf"(?P<plus>\+|另?加)? ?(?:(?:{_EXTRA}) ?(?P<more>\+|另?加|另[算计])?:? ?(?P<every>{_EACH})?"
    rf" ?(?P<after>{_AMOUNT})(?P<each>{_EACH})?"
    rf"|(?(plus)|(?!))(?P<before>{_AMOUNT})(?P<apiece>{_EACH})? ?(?:{_EXTRA}))"
)
_CARTON_SIZE = re.compile(
    rf"({_WHOLE}) ?(?:{PIECE}) ?(?:(?:/|每|per ) ?(?:{_CARTON})|装)"
    rf"|(?:箱规|装箱[数量]+):? ?({_WHOLE}) ?(?:{PIECE})?"
    rf"|(?:(?<=[/每]箱)|(?<=/ctn)|(?<=[/每][包袋])|(?<=/carton))[ ,;(/]*装?({_WHOLE}) ?(?:{PIECE})(?! ?(?:起|以上))"
)
_TOKEN = re.compile(
    "|".join(
        (
            r"(?:≥|>=?|满|@|moq|起[订批定]量?"
            rf"|最[低少小]起?订?量?) ?:? ?(?P<least>{_WHOLE}) ?(?P<of>{_COUNTER})?(?:起|以上)?",
            rf"(?P<from>{_WHOLE})(?:{_TO}{_WHOLE})? ?(?:(?P<in>{_COUNTER})|(?=起|及?以上|\+|:))"
            r" ?(?P<bound>起[订批定拍发售做]?|及?以上|\+|以[下内])?",
            rf"(?:(?:/|每)(?P<lead>{_COUNTER}) ?)?(?P<low>{_AMOUNT})(?:{_TO}(?P<high>{_AMOUNT}))?"
            rf"(?: ?(?:(?:/|每|per ) ?(?P<lot>{_WHOLE})? ?(?P<per>{_COUNTER})(?!起|以上)|each))?",
        )
    )
)
_FILLER = re.compile(
    rf"(?:单|报|批发|出厂|拿货|采购|阶梯)?价格?|的话|[是为按要拿]|(?:/|每)(?:{_COUNTER})|price|for"
    r"|[ ,;:()\[\]【】、/|=]|\.(?!\d)"
)


@dataclass(frozen=True)
class Terms:
    """`cost` is a unit's price in the least order."""

    cost: Money
    tiers: tuple[Tier, ...] = ()
    moq: int | None = None
    pack: int | None = None
    lead_days: int | None = None


def parse_quote(text: str, money: Callable[[str], Money], carton: int | None = None) -> Terms:
    """`12块5`, `12-15`, `12.5+2运费`, `150元/打`, `100个起12.5 500个起11`. `money` reads a plain amount."""
    try:
        return Terms(money(text))
    except BadInput:
        if re.fullmatch(r"[-+(]?\D{0,3}[\d.,]+(e[+-]?\d+)?\)?", text.lower()) and text.isascii():
            raise
    words = _in_figures(text.replace("，", "; "))  # Once tidied, it could pass for a thousands separator.
    if _NO_PRICE.search(words) and not re.search(r"\d", words):
        raise unreadable(text, "read.quote.no_price")
    lead = max((parse_days("".join(said)) for said in _LEAD.findall(words)), default=None)
    words = _REMARK.sub(" ", _LEAD.sub(" ", words))
    if size := _CARTON_SIZE.search(words):
        carton, words = parse_units(size[1] or size[2] or size[3]), _without(size)
    if freight := _FREIGHT.search(words):
        words = _without(freight)
    words = _FREIGHT_UNPRICED.sub(" ", words)
    tokens = list(_TOKEN.finditer(words))
    if unclear := _FILLER.sub("", _TOKEN.sub(" ", words)):
        raise unreadable(text, "read.quote.unclear", words=unclear[:20]) if tokens else unreadable(text, "read.money")
    if size and tokens and not any(token["per"] or token["lead"] for token in tokens):
        raise unreadable(text, "read.quote.each_or_all")  # 48个一箱 600元
    return replace(_Quote(text, money, carton, freight).terms(tokens), lead_days=lead)


@dataclass(frozen=True)
class _Quote:
    text: str
    money: Callable[[str], Money]
    carton: int | None
    freight: re.Match[str] | None

    def terms(self, tokens: list[re.Match[str]]) -> Terms:
        prices, counts = [t for t in tokens if t["low"]], [t for t in tokens if not t["low"]]
        if not prices:
            raise unreadable(self.text, "read.quote.no_price")
        # Each price but the first has its quantity beside it.
        if not re.fullmatch("p?(pq|qp)*", "".join("p" if token["low"] else "q" for token in tokens)):
            raise unreadable(self.text, "read.quote.several")
        if len(prices) == 1 and counts and not (prices[0]["per"] or prices[0]["lead"] or _is_bound(counts[0])):
            raise unreadable(self.text, "read.quote.each_or_all")
        starts = [1] * (len(prices) - len(counts)) + [self._start(count) for count in counts]
        # In 150元/打，10打起140, the second price is a dozen's too.
        pack, counter = self._lot(prices[0]), prices[0]["per"] or prices[0]["lead"]
        alike = [False] * (len(prices) - len(counts)) + [counter == (count["of"] or count["in"]) for count in counts]
        lots = [
            pack if same and not price["per"] else self._lot(price) for price, same in zip(prices, alike, strict=True)
        ]
        steps = sorted(zip(starts, map(self._unit_price, prices, lots), strict=True), key=lambda step: step[0])
        for (few, dear), (many, cheap) in pairwise(steps):
            if few == many or dear.currency != cheap.currency or dear.amount < cheap.amount:
                raise unreadable(self.text, "read.quote.several")
            if dear.amount > 10 * cheap.amount:
                raise unreadable(self.text, "read.quote.slipped_point")
        (least, cost), *rest = steps
        tiers = tuple(Tier(units=units, cost=price) for units, price in rest)
        return Terms(cost, tiers, least if least > 1 else None, pack if pack > 1 else None)

    def _start(self, count: re.Match[str]) -> int:
        if count["bound"] in ("以下", "以内"):
            return 1
        return parse_units(f"{count['least'] or count['from']}{count['of'] or count['in'] or ''}", self.carton)

    def _lot(self, price: re.Match[str]) -> int:
        """How many units the price is for."""
        counter = price["per"] or price["lead"] or ""
        if re.fullmatch(_CARTON, counter) and not self.carton:
            raise unreadable(self.text, "read.quote.carton")
        return parse_units(f"{price['lot'] or 1}{counter}", self.carton)

    def _unit_price(self, token: re.Match[str], lot: int) -> Money:
        # A currency that is named once holds for every figure.
        named = re.search(_SIGN, token[0]) or re.search(_SIGN, token.string)
        ends = [re.sub(_SIGN, "", end) + (f" {named[0]}" if named else "") for end in token.group("low", "high") if end]
        price = max(map(self.money, ends), key=lambda each: each.amount)
        total = price.amount + self._freight(price, lot, named[0] if named else "")
        share = total / lot
        exact = share == round(share, 4)
        return Money(amount=share if exact else share.quantize(Decimal("0.0001"), ROUND_UP), currency=price.currency)

    def _freight(self, price: Money, lot: int, sign: str) -> Decimal:
        if (found := self.freight) is None:
            return Decimal(0)
        written = found["after"] or found["before"]
        freight = self.money(written if re.search(_SIGN, written) else f"{written} {sign}")
        if freight.currency != price.currency:
            raise unreadable(self.text, "read.two_currencies")
        if found["every"] or found["each"] or found["apiece"]:
            return freight.amount * lot
        # Suppliers also quote the freight of a whole order, which is large beside one unit's price.
        if freight.amount > price.amount / (1 if found["plus"] or found["more"] else 3):
            raise unreadable(self.text, "read.quote.freight")
        return freight.amount


def _is_bound(count: re.Match[str]) -> bool:
    return bool(count["least"] or count["bound"] or re.search(_TO, count[0]))


def parse_units(text: str, carton: int | None = None, mark: str | None = None) -> int:
    """A least order: `100`, `100个起`, `两百`, `5打`, or `2箱` where the carton's size is known."""
    words = re.sub(r"^(≥|>=?|moq|最[低少])[ :]*|(起[订批定拍]?|以上|代发)$", "", _in_figures(text))
    words = words.replace("/", "1", 1) if words.startswith("/") else words
    lot = re.search(rf"({_DOZEN})$|({_CARTON})$", words)
    each = 1 if lot is None else 12 if lot[1] else carton
    if not each:
        raise unreadable(text, "read.quote.carton")
    units = parse_count(words[: lot.start()] if lot else words, mark) * each
    if not 0 < units <= MOST_UNITS:
        raise unreadable(text, "read.quote.units", most=MOST_UNITS)
    return units


_PERIODS = {
    "天|日|days?|d|": Decimal(1),
    "个?工作日|(?:working|business) days?": Decimal("1.4"),
    "周|个?星期|个?礼拜|weeks?": Decimal(7),
    "个?月|months?": Decimal(30),
    "个?小时|hours?|h": Decimal("0.0416"),
}


def parse_days(text: str) -> int:
    """A lead time: `7`, `7-10天`, `两周`, `5个工作日`, `现货`. A range is read at its long end."""
    words = _in_figures(text).replace("半个月", "15天").replace("/个", "1个")
    words = re.sub(rf"{_ABOUT}|以?内|[发出交]货|现货|in stock|当天|[(),]", "", words).strip() or "0"
    for names, days in _PERIODS.items():
        found = re.fullmatch(rf"(?:\d+{_TO})?(\d+(?:\.\d+)?) ?(?:{names})", words)
        if found and (lead := ceil(Decimal(found[1]) * days)) <= _LONGEST_LEAD_DAYS:
            return lead
    raise unreadable(text, "read.quote.days")


_WEIGHT_REMARK = re.compile(
    rf"^净重.*?(?=毛重)|(?<=.)[ ,(]*净重.*|{_ABOUT}|不到|以内|毛重|单[个件]重?|重量?|[含带连]包装|包装后"
    rf"|^(?:/|每)(?:{PIECE})|[():]"
)
_CATTIES = re.compile(r"(\d+)(斤|公斤|两)(?:(半)|(\d)两?)")
_WEIGHT_RANGE = re.compile(rf"({_N}) ?({_any(GRAMS)})?{_TO}({_N}) ?(\D*)")


def plain_weight(text: str) -> str:
    """`约半斤`, `1斤2两` or `300-350g` as one figure with its unit. A range is read at its heavy end."""
    # 两 is the unit after a figure, and otherwise two.
    words = _in_figures(re.sub(rf"(?<=[\d半{numerals.NUMERAL[1:-1]}])两", "\u3014", text)).replace("\u3014", "两")
    words = _WEIGHT_REMARK.sub("", words).strip(" ,")
    if found := _CATTIES.fullmatch(words):
        return f"{found[1]}.{5 if found[3] else found[4]} {found[2]}"
    if found := _WEIGHT_RANGE.fullmatch(words):
        ends = f"{found[1]} {found[2] or found[4]}".strip(), f"{found[3]} {found[4] or found[2] or ''}".strip()
        with suppress(BadInput):
            return max(ends, key=parse_grams)
    return re.sub("^半", "0.5", words)


def _in_figures(text: str) -> str:
    """十二块五 becomes 12.5元, and 一箱 becomes /箱."""

    def figure(found: re.Match[str]) -> str:
        if re.search(f"(?![〇零]){numerals.DIGIT}{{2}}", found[0].partition("点")[0]):
            raise unreadable(text, "read.number")  # 两三百
        return "0" * found[0].startswith("零") * (len(found[0]) > 1) + f"{numerals.number(found[0]).normalize():f}"

    def yuan(found: re.Match[str]) -> str:
        cents = "5" if found[4] else f"0{found[5]}" if found[5] else found[6] or found[2] + (found[3] or "")
        return f"{found[1]}.{cents}元"

    words = re.sub(
        rf"(?<=[块元毛十百\d])({numerals.DIGIT})?一(?=(?:{_COUNTER})(?!起|以上|代发))", r"\1/", tidy_value(text).lower()
    )
    words = _NUMERALS.sub(figure, _ONE.sub("/", words).replace("千克", "kg"))
    return _JIAO.sub(r"0.\1\2元", _YUAN.sub(yuan, words))


def _without(found: re.Match[str]) -> str:
    return f"{found.string[: found.start()]} {found.string[found.end() :]}"
