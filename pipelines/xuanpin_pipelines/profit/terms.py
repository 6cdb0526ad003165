"""The terms of trade: rate cards, exchange rates, gate rules and kinds of goods, bundled or the seller's own."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import get_args

from xuanpin_contracts.base import Market, Remark
from xuanpin_contracts.errors import BadInput, NotFound
from xuanpin_contracts.money import ExchangeRates
from xuanpin_contracts.profit import Platform
from xuanpin_pipelines.profit.cards import Card
from xuanpin_pipelines.profit.data_files import (
    BUNDLED,
    GATES_FILE,
    GOODS_FILE,
    RATES_FILE,
    card_files,
    digest_of,
    read_toml,
)
from xuanpin_pipelines.profit.exchange import DatedRates, read_own_rates
from xuanpin_pipelines.profit.gate_rules import GateRules
from xuanpin_pipelines.profit.goods import Goods


@dataclass(frozen=True)
class Terms:
    cards: Mapping[str, Card]
    gates: GateRules
    goods: Goods
    public_rates: DatedRates
    own_rates: DatedRates | None = None
    cards_picked: bool = False
    mistake: Remark | None = None
    """Why these stand in for the seller's own."""

    @cached_property
    def rates(self) -> DatedRates:
        return self.public_rates.overlaid(self.own_rates) if self.own_rates else self.public_rates

    @cached_property
    def digest(self) -> str:
        cards = (f"{name} {card.digest}" for name, card in self.cards.items())
        shared = (part.model_dump_json() for part in (self.rates, self.gates, self.goods))
        return digest_of(*cards, *shared, str(self.cards_picked))

    def cards_for(self, markets: Collection[Market], platforms: Collection[Platform]) -> dict[str, Card]:
        """A card's name starts with its platform's. One of the seller's own that names none always counts."""
        others = tuple(platform for platform in get_args(Platform) if platform not in platforms)
        return {
            name: card
            for name, card in self.cards.items()
            if self.cards_picked or (card.market in markets and not name.startswith(others))
        }

    def with_cards(self, names_or_paths: Sequence[str]) -> "Terms":
        """A what-if on just these cards, whatever the markets. It opens files: never pass it a request's text."""
        picked: dict[str, Card] = {}
        for name, card in map(self._find_card, names_or_paths):
            if picked.setdefault(name, card) != card:
                raise BadInput("terms.same_name", name=name)
        return replace(self, cards=picked, cards_picked=True) if picked else self

    def with_rates(self, rates: ExchangeRates) -> "Terms":
        """Fetched rates replace older bundled ones. The seller's own still win."""
        return replace(self, public_rates=self.public_rates.refreshed(rates))

    def card_named(self, text: str) -> str:
        if (name := text.strip().lower()) not in self.cards:
            raise NotFound("terms.no_card", name_or_path=text, known=", ".join(self.cards))
        return name

    def _find_card(self, name_or_path: str) -> tuple[str, Card]:
        if name_or_path.strip().lower().endswith(".toml"):
            path = Path(name_or_path)
            return path.stem.lower(), read_toml(path, Card)
        name = self.card_named(name_or_path)
        return name, self.cards[name]


def load_terms(home: Path) -> Terms:
    """The bundled terms. A file in `home` replaces the bundled one; its rates and gates, only for what they list."""
    rates = read_toml(BUNDLED / RATES_FILE, DatedRates)
    own_rates = home / RATES_FILE
    gates_file, goods_file = (
        home / name if (home / name).exists() else BUNDLED / name for name in (GATES_FILE, GOODS_FILE)
    )
    gates = read_toml(gates_file, GateRules).over(read_toml(BUNDLED / GATES_FILE, GateRules))
    return Terms(
        cards={name: read_toml(path, Card) for name, path in (card_files(BUNDLED) | card_files(home)).items()},
        gates=gates,
        goods=read_toml(goods_file, Goods).with_words(gates.title_words),
        public_rates=rates,
        own_rates=read_own_rates(own_rates, rates) if own_rates.exists() else None,
    )
