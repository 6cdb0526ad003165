"""The dates and places of a Google Trends file, as Google writes them and as spreadsheets rewrite them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from functools import cache
from itertools import pairwise
from statistics import median
from zoneinfo import ZoneInfo

from babel import Locale

from xuanpin_contracts.demand import WORLD
from xuanpin_contracts.errors import BadInput
from xuanpin_contracts.evidence import fold

PLAIN_FORMATS = ("%Y %m %d", "%Y %m", "%m %Y", "%b %y", "%y %b", "%b %Y", "%B %Y", "%d %b %y", "%d %b %Y")
LONG_FORMATS = ("%d %B %Y", "%b %d %Y", "%B %d %Y")
ORDERS = (("%m %d %Y", "%m %d %y"), ("%d %m %Y", "%d %m %y"), ("%y %m %d",))
CLOCK = re.compile(r"(?i)[ T](\d{1,2}):(\d\d)(?::\d\d)? ?([ap]m)?$")
EXCEL_DAY_ZERO = datetime.fromisoformat("1899-12-30")
BUDDHIST_ERA = 543
YEARS = range(2003, 2100)

INTERFACE_LANGUAGES = (
    "en zh zh_Hant th vi ms id fil ja ko es es_419 pt pt_PT fr de it nl ru uk pl tr ar he fa hi bn ta te ml mr gu kn "
    "ur sv da nb fi cs sk sl hr sr bg ro hu el et lv lt ca sw am"
)
OWN_NAMES = {
    WORLD: "worldwide,全球,全世界,ทั่วโลก,toàn thế giới,seluruh dunia,すべての国,전 세계,todo el mundo,todo o mundo,"
    "mundo,weltweit,dans tous les pays,tutto il mondo,wereldwijd,по всему миру,cały świat,dünya genelinde",
    "HK": "hong kong,香港",
    "MO": "macao,澳门,澳門",
    "TH": "ประเทศไทย",
    "TR": "turkey",
}
"""Where Google's name for a place is not the standard one."""


def country_of(place: str) -> str | None:
    """The ISO code of a country named in any interface language, WORLD for everywhere, and None for the rest."""
    name = fold(place)
    if not name or re.search(r"\d", name):
        return None
    if place in _countries("en").values():
        return place
    own = (code for code, names in OWN_NAMES.items() if name in fold(names).split(","))
    standard = (_countries(language).get(name) for language in INTERFACE_LANGUAGES.split())
    return next(own, None) or next(filter(None, standard), None)


@cache
def _countries(language: str) -> dict[str, str]:
    names = Locale.parse(language).territories.items()
    return {fold(name): code for code, name in names if code.isalpha() or code == WORLD}


def is_time(cell: str) -> bool:
    return any(_moment(cell, order) for order in ORDERS)


def read_times(cells: Sequence[str], timezone: str) -> list[datetime | date | None]:
    """A whole column at once, since only the column can tell 1/5/2020 from 5/1/2020. Unreadable cells give None."""
    readings = {tuple(_moment(cell, order) for cell in cells) for order in ORDERS}
    best, *others = sorted(readings, key=_evenness, reverse=True)
    if others and _evenness(others[0]) == _evenness(best):
        cell = next(cell for cell, one, other in zip(cells, best, others[0], strict=True) if one != other)
        raise BadInput("read.trend_month_or_day", cell=cell)
    if all(moment.time() == time.min for moment in best if moment):
        return [moment and moment.date() for moment in best]
    return [moment and moment.replace(tzinfo=moment.tzinfo or ZoneInfo(timezone)) for moment in best]


def _evenness(moments: Sequence[datetime | None]) -> tuple[int, int]:
    """How many cells were read, then how many follow at one step of up to a month. Months differ in length."""
    days = [moment.toordinal() for moment in moments if moment]
    gaps = [later - earlier for earlier, later in pairwise(days) if later != earlier]
    step = median(gaps) if gaps else 0
    return len(days), sum(abs(gap) <= 31 and abs(gap - step) <= abs(step) / 9 for gap in gaps)


def _moment(cell: str, order: Sequence[str]) -> datetime | None:
    # Old downloads give a week as a range.
    text = cell.split(" - ")[0].strip().lstrip("'")
    if len(text) > 40 or not re.search(r"\d\d", text):
        return None
    text = re.sub(r"(?<![\d.])25[4-9]\d(?!\d)", lambda year: str(int(year[0]) - BUDDHIST_ERA), text)
    moment = _spelled(text, order)
    return moment if moment and moment.year in YEARS else None


def _spelled(text: str, order: Sequence[str]) -> datetime | None:
    if re.fullmatch(r"[345]\d{4}(\.\d+)?", text):
        return EXCEL_DAY_ZERO + timedelta(minutes=round(float(text) * 24 * 60))
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    since_midnight = timedelta()
    if clock := CLOCK.search(text):
        hour = int(clock[1]) % 12 + 12 * (clock[3].lower() == "pm") if clock[3] else int(clock[1])
        text, since_midnight = text[: clock.start()], timedelta(hours=hour, minutes=int(clock[2]))
    words = re.sub(r"[-/.,\s年月日]+", " ", text).strip()
    for spelling in (*PLAIN_FORMATS, *order, *LONG_FORMATS):
        if spelling.count(" ") == words.count(" "):
            with suppress(ValueError, OverflowError):
                return datetime.strptime(words, spelling) + since_midnight  # noqa: DTZ007 (`read_times` adds the zone)
    return None
