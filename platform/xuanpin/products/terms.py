"""One profit calculation from typed figures, and the files of terms that a seller may copy and edit."""

import shutil
from collections.abc import Sequence
from datetime import date
from pathlib import Path

from xuanpin.infra.settings import Settings
from xuanpin_contracts.base import Contract, Market, Remark
from xuanpin_contracts.errors import BadInput, NotFound, StoreFailed
from xuanpin_contracts.money import MARKET_CURRENCY
from xuanpin_contracts.product import Candidate
from xuanpin_contracts.profit import Basis, OwnRates, Profit
from xuanpin_pipelines.files.readers.candidates import edit_candidate
from xuanpin_pipelines.files.values.amounts import parse_money, parse_ratio
from xuanpin_pipelines.profit.data_files import BUNDLED, GATES_FILE, GOODS_FILE, RATES_FILE, card_files
from xuanpin_pipelines.profit.markets import assess_profit, price_proposal
from xuanpin_pipelines.profit.notices import is_old, price_column
from xuanpin_pipelines.profit.terms import Terms


class Calculation(Contract):
    profit: Profit
    warnings: tuple[Remark, ...]


class TermsFile(Contract):
    """A rate card, or the rates, gates or goods. `path` is None until the seller has a copy."""

    name: str
    market: Market | None = None
    basis: Basis | None = None
    commission: float | None = None
    own_commission: float | None = None
    as_of: date
    old: bool
    source: str | None = None
    path: Path | None


def calculate(
    terms: Terms,
    settings: Settings,
    own_rates: Sequence[OwnRates] = (),
    *,
    card: str,
    price: str,
    cost: str | None = None,
    weight: str | None = None,
    negative_ratio: str | None = None,
    baseline_ratio: str | None = None,
) -> Calculation:
    """A bare price is in the card's currency, a bare cost in yuan. `card` may be a file: check a request's first."""
    if baseline_ratio and not negative_ratio:
        raise BadInput("error.baseline_alone")
    terms = terms.with_cards([card])
    ((name, picked),) = terms.cards.items()
    product = Candidate.model_validate(
        {
            "product_id": name,
            price_column(picked.market): parse_money(price, picked.currency),
            "cost": parse_money(cost, "CNY") if cost else None,
        }
    )
    if weight:
        product = edit_candidate(product, {"weight": weight})  # As in a sheet, a bare 1.2 is not taken for grams.
    profit = price_proposal(
        product,
        None,
        (),
        terms=terms,
        policy=settings,
        today=settings.today,
        card=name,
        negative_ratio=parse_ratio(negative_ratio) if negative_ratio else None,
        baseline_ratio=parse_ratio(baseline_ratio) if baseline_ratio else None,
        own_rates=own_rates,
    )
    if profit is None:
        raise BadInput("error.price_not_positive", price=price)
    found = assess_profit(
        product, None, None, (), terms=terms, policy=settings, today=settings.today, own_rates=own_rates
    )
    return Calculation(profit=profit, warnings=found.warnings)


def list_terms(terms: Terms, settings: Settings, own_rates: Sequence[OwnRates] = ()) -> list[TermsFile]:
    """The cards in force, then the rates (dated by the oldest that the seller's markets need), gates and goods."""
    home, today = settings.home, settings.today
    own_cards, own = card_files(home), {rates.card: rates.commission for rates in own_rates}
    cards = [
        TermsFile(
            name=name,
            market=card.market,
            basis="quoted" if name in own else "assumed" if card.stands_in else card.basis,
            commission=None if card.commission is None else float(card.commission),
            own_commission=own.get(name),
            as_of=card.as_of,
            old=is_old(card.as_of, settings.card_max_age_days, today),
            source=card.source,
            path=own_cards.get(name),
        )
        for name, card in terms.cards.items()
    ]

    def shared(file: str, as_of: date, max_age_days: int, source: str | None = None) -> TermsFile:
        path, old = home / file, is_old(as_of, max_age_days, today)
        return TermsFile(name=path.stem, as_of=as_of, old=old, source=source, path=path if path.exists() else None)

    rates_as_of = min(terms.rates.date_of(MARKET_CURRENCY[market]) for market in settings.markets)
    return [
        *cards,
        shared(RATES_FILE, rates_as_of, settings.exchange_rate_max_age_days, terms.rates.source),
        shared(GATES_FILE, terms.gates.as_of, settings.card_max_age_days),
        shared(GOODS_FILE, terms.goods.as_of, settings.card_max_age_days),
    ]


def copy_terms(home: Path, name: str) -> Path:
    """Copies a bundled file into the home, where it takes over. An existing copy is never overwritten."""
    bundled = card_files(BUNDLED) | {Path(file).stem: BUNDLED / file for file in (RATES_FILE, GATES_FILE, GOODS_FILE)}
    source = bundled.get(name.strip().lower().removesuffix(".toml"))
    if source is None:
        known = ", ".join(bundled)
        raise NotFound("error.nothing_bundled", name=name, known=known)
    copy = card_files(home).get(source.stem) or home / source.relative_to(BUNDLED)
    if copy.exists():
        raise BadInput("error.already_copied", copy=copy)
    try:
        home.mkdir(parents=True, exist_ok=True, mode=0o700)
        copy.parent.mkdir(exist_ok=True)
        return Path(shutil.copyfile(source, copy))
    except OSError as error:
        raise StoreFailed("error.cannot_write", copy=copy, cause=error.strerror) from error
