"""The terms of trade: rate cards, exchange rates and gate rules, bundled or the seller's own."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from xuanpin_contracts.base import Market
from xuanpin_contracts.errors import BadInput, NotFound
from xuanpin_contracts.money import ExchangeRates
from xuanpin_pipelines.profit.cards import Card
from xuanpin_pipelines.profit.data_files import BUNDLED, digest_of, read_toml
from xuanpin_pipelines.profit.exchange import DatedRates, read_own_rates
from xuanpin_pipelines.profit.gate_rules import GateRules

# A home is laid out like the bundled folder.
CARDS_FOLDER = "cards"
RATES_FILE = "exchange-rates.toml"
GATES_FILE = "gates.toml"


@dataclass(frozen=True)
class Terms:
    cards: Mapping[str, Card]
    gates: GateRules
    public_rates: DatedRates
    own_rates: DatedRates | None = None
    cards_picked: bool = False

    @cached_property
    def rates(self) -> DatedRates:
        return self.public_rates.overlaid(self.own_rates) if self.own_rates else self.public_rates

    @cached_property
    def digest(self) -> str:
        cards = (f"{name} {card.digest}" for name, card in self.cards.items())
        return digest_of(*cards, self.rates.model_dump_json(), self.gates.model_dump_json(), str(self.cards_picked))

    def cards_for(self, markets: Sequence[Market]) -> dict[str, Card]:
        return {name: card for name, card in self.cards.items() if self.cards_picked or card.market in markets}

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

    def _find_card(self, name_or_path: str) -> tuple[str, Card]:
        if (name := name_or_path.strip().lower()) in self.cards:
            return name, self.cards[name]
        if name.endswith(".toml"):
            path = Path(name_or_path)
            return path.stem.lower(), read_toml(path, Card)
        known = ", ".join(self.cards)
        raise NotFound("terms.no_card", name_or_path=name_or_path, known=known)


def card_files(folder: Path) -> dict[str, Path]:
    """The cards of a home, or of the bundled folder, by name. Editors' hidden and lock files are passed over."""
    paths = sorted((folder / CARDS_FOLDER).glob("[!.~]*.[tT][oO][mM][lL]"))
    return {path.stem.lower(): path for path in paths}


def load_terms(home: Path) -> Terms:
    """The bundled terms. A card or the gate rules in `home` replace the bundled file; its rates, only those listed."""
    rates = read_toml(BUNDLED / RATES_FILE, DatedRates)
    own_gates, own_rates = home / GATES_FILE, home / RATES_FILE
    return Terms(
        cards={name: read_toml(path, Card) for name, path in (card_files(BUNDLED) | card_files(home)).items()},
        gates=read_toml(own_gates if own_gates.exists() else BUNDLED / GATES_FILE, GateRules),
        public_rates=rates,
        own_rates=read_own_rates(own_rates, rates) if own_rates.exists() else None,
    )
