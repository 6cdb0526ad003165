"""Countries, as Google Trends names them in its interface languages."""

import re
from functools import cache

from babel import Locale

from xuanpin_contracts.demand import WORLD
from xuanpin_contracts.evidence import fold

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
