"""An Amazon product page, of any site and language. Ids and links are the same everywhere; labels are not."""

import re
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal

from pydantic import ValidationError
from selectolax.lexbor import LexborHTMLParser, LexborNode

from xuanpin_contracts.base import remark
from xuanpin_contracts.errors import BadInput
from xuanpin_contracts.evidence import Listing, Problem, Reading
from xuanpin_contracts.money import Money
from xuanpin_pipelines.files.options import ReadOptions
from xuanpin_pipelines.files.readers import amazon_labels as labels
from xuanpin_pipelines.files.values.amounts import parse_currency, parse_money
from xuanpin_pipelines.files.values.spelling import unescaped
from xuanpin_pipelines.files.values.units import SITE_CURRENCY

Page = LexborHTMLParser

ASIN_INPUTS = ("input#ASIN", "input[name=ASIN]", 'input[name="items[0.base][asin]"]', "input#twister-plus-asin")
PRICES = (
    "[id^=newAccordionRow] [id^=corePrice] .a-price",
    "[id^=corePrice] .priceToPay",
    "[id^=corePrice] .apexPriceToPay",
    "[id^=corePrice] .a-price:not(.a-text-price)",
    "#priceblock_dealprice, #priceblock_saleprice, #priceblock_ourprice",
    "#price_inside_buybox, #newBuyBoxPrice, #buyNewSection .offer-price, #buybox span#price",
    "#tp_price_block_total_price_ww",
)
OTHER_OFFERS = (
    "[id^=usedAccordionRow], [id^=usedBuySection], [id^=snsAccordionRow], [id^=primeSavingsUpsell], .a-price-range"
)
DETAILS = (
    "#prodDetails, #detailBullets_feature_div, #detailBulletsWrapper_feature_div, #productOverview_feature_div, "
    "#productSpecifications, [id^=productDetails_], #productFactsDesktop_feature_div, #detail-bullets, #tech"
)
TOP_CATEGORY_LINK = re.compile(r"/(?:bestsellers|zgbs)/[a-z][\w-]*/?(?:ref=|\?|$)")
HOST = re.compile(r"//www\.(amazon(?:\.[a-z]{2,3}){1,2})\b")
BELIEVABLE_GRAMS = (1, 1_000_000)

SAVE_IT = remark("read.save_the_page")


class Blocked(BadInput):
    """Amazon showed a robot check, a sign-in form or an error in place of the product."""


def read_page(html: str, options: ReadOptions) -> Reading | None:
    """The selected variation's listing. None if the page is not Amazon's; BadInput if it shows no one product."""
    page = Page(html)
    page.strip_tags(["script", "style", "noscript"])
    rows = list(_detail_rows(page))
    asin = _asin(page, rows)
    title = _first_text(page, "#productTitle", "#title_feature_div #title", "h1#title", "#ebooksProductTitle")
    if not (asin and title):
        _refuse_if_amazon(page, html)
        return None

    site = _site(page, html)
    problems: list[Problem] = []
    parent = re.search(r'"parentAsin"\s*:\s*"([A-Z0-9]{10})"', html)
    facts = {
        "asin": asin,
        "site": site,
        "parent_asin": parent[1] if parent and parent[1] != asin else None,
        "brand": labels.brand(rows, _first_text(page, "#bylineInfo")),
        "title": unescaped(title),
        "category": _first_text(page, "#wayfinding-breadcrumbs_feature_div li") or None,
        "price": _price(page, site, options, problems),
        "rating": _rating(page),
        "review_count": _review_count(page),
        "best_seller_rank": _rank(page),
        "monthly_sales": labels.bought_last_month(
            _first_text(page, "#social-proofing-faceout-title-tk_bought", "#pqv-bought-in-last-month")
        ),
        "item_weight_g": _believable(labels.item_grams(rows), problems),
        "package_weight_g": _believable(labels.package_grams(rows), problems),
        "package_size_cm": labels.package_centimetres(rows),
    }
    try:
        listing = Listing.model_validate(facts)
    except ValidationError as error:
        field = error.errors()[0]["loc"][0]
        raise BadInput("read.impossible_field", field=field) from None
    return Reading(kind="listings", format="amazon-page", records=(listing,), problems=tuple(problems))


def _refuse_if_amazon(page: Page, html: str) -> None:
    bare_error_page = "api-services-support@amazon.com" in html or page.css_first('a[href*="ref=cs_"] img')
    if page.css_first('form[action*="validateCaptcha"], form[name=signIn] #ap_email, #ap_email_login'):
        raise Blocked("read.robot_check", remedy=SAVE_IT)
    if bare_error_page and re.search("cs_404|Page Not Found", html):
        raise BadInput("read.no_such_page", remedy=SAVE_IT)
    if bare_error_page:
        raise Blocked("read.error_page", remedy=SAVE_IT)
    if page.css_first("#a-page"):
        searched = page.css_first("[data-component-type=s-search-result]")
        raise BadInput("read.search_page" if searched else "read.other_page", remedy=SAVE_IT)


def _text(node: LexborNode) -> str:
    return " ".join(re.sub("[\u200b-\u200f\u202a-\u202e]", "", node.text(separator=" ")).split())


def _first_text(page: Page, *selectors: str) -> str:
    return next((text for selector in selectors for node in page.css(selector) if (text := _text(node))), "")


def _within(page: Page, sections: str, selector: str) -> Iterator[LexborNode]:
    return (node for section in page.css(sections) for node in section.css(selector))


def _values(page: Page, *selectors: str) -> list[str]:
    return [value for selector in selectors for node in page.css(selector) if (value := node.attributes.get("value"))]


def _detail_rows(page: Page) -> Iterator[tuple[str, str]]:
    """Label and value. A row with more cells belongs to a comparison with other products."""
    for row in _within(page, DETAILS, "tr, li"):
        if row.tag == "tr":
            cells = [_text(cell) for cell in row.iter() if cell.tag in {"th", "td"}]
        else:
            cells = re.split("[:：]", _text(row), maxsplit=1)
        if len(cells) == 2:
            yield cells[0].strip(" :：").casefold(), cells[1].strip()


def _asin(page: Page, rows: labels.Rows) -> str | None:
    # Not the canonical link, which can name another variation.
    named = [*_values(page, *ASIN_INPUTS), *(value for label, value in rows if label == "asin")]
    return next((value for value in named if re.fullmatch("[A-Z0-9]{10}", value)), None)


def _site(page: Page, html: str) -> str | None:
    canonical = "".join(link.attributes.get("href") or "" for link in page.css("link[rel=canonical]"))
    hosts = Counter(host for host in HOST.findall(canonical) or HOST.findall(html) if host in SITE_CURRENCY)
    return hosts.most_common(1)[0][0] if hosts else None


def _price(page: Page, site: str | None, options: ReadOptions, problems: list[Problem]) -> Money | None:
    """What anyone pays for one new item: not used, by subscription, for members only, or another product."""
    node = None
    if not page.css_first("#outOfStock, #usedOnlyBuybox"):
        others = {each.mem_id for each in _within(page, OTHER_OFFERS, "*")}
        shown = (each for selector in PRICES for each in page.css(selector) if each.mem_id not in others)
        node = next((each for each in shown if re.search(r"\d", each.text())), None)
    try:
        if node is None or re.search(r"\d.* [-–] .*\d", _text(node)):
            raise BadInput("read.no_new_price")
        stated = _values(page, 'input[name$="[customerVisiblePrice][currencyCode]"]')
        stated = [code for code in stated if re.fullmatch("[A-Z]{3}", code)]
        return _money(node, stated[0] if stated else None, SITE_CURRENCY[site] if site else options.currency)
    except BadInput as error:
        problems.append(Problem(message=error.remark))
        return None


def _money(node: LexborNode, stated: str | None, usual: str | None) -> Money:
    """A visitor from abroad can be shown their own currency, so the site's only settles a sign such as `$`."""
    whole, fraction, symbol = (node.css_first(f".a-price-{part}") for part in ("whole", "fraction", "symbol"))
    text = _text(node.css_first(".a-offscreen") or node) or _text(node)
    if code := re.search("(?<![A-Z])[A-Z]{3}(?![A-Z])", text):
        text, stated = text.replace(code[0], ""), code[0]
    if whole is None or not (symbol or stated):
        return parse_money(text, stated or usual)
    units, cents = (re.sub(r"\D", "", part.text()) if part else "" for part in (whole, fraction))
    currency = stated or parse_currency(_text(symbol or node), usual)
    return Money(amount=Decimal(f"{units or 0}.{cents}"), currency=currency)


def _rating(page: Page) -> float | None:
    text = _first_text(page, "#acrPopover", "#acrCustomerReviewLink .a-icon-alt", "[data-hook=rating-out-of-text]")
    # Some languages put the "5" of "out of 5" first, but only the rating has a decimal.
    found = re.search(r"\b[0-5][.,]\d\b|(?<=\D)[0-5][.,]\d", text) or re.search("[1-5]", text)
    return float(found[0].replace(",", ".")) if found else None


def _review_count(page: Page) -> int | None:
    text = _first_text(page, "#acrCustomerReviewText", "[data-hook=total-review-count]")
    on_mobile = re.search(r"\(.*\)", _first_text(page, "#acrCustomerReviewLink"))
    return labels.count(text or (on_mobile[0] if on_mobile else ""))


def _rank(page: Page) -> int | None:
    """The rank in the top category. One in a sub-category is on another scale, and is left out."""
    for link in _within(page, f"{DETAILS}, #SalesRank", "a[href]"):
        if TOP_CATEGORY_LINK.search(link.attributes.get("href") or "") and link.parent:
            return labels.count(_text(link.parent))
    return None


def _believable(grams: float | None, problems: list[Problem]) -> float | None:
    lightest, heaviest = BELIEVABLE_GRAMS
    if grams is None or lightest <= grams <= heaviest:
        return grams
    message = remark("read.page_weight", grams=grams)
    problems.append(Problem(message=message))
    return None
