"""One seller's settings, database and terms of trade: what every service is given."""

import threading
import time
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from xuanpin.infra import attempts
from xuanpin.infra.attempts import Attempt
from xuanpin.infra.database import Database, keep_private
from xuanpin.infra.outbound import Outbound
from xuanpin.infra.schema import migrate
from xuanpin.infra.settings import FILE_NAME, Settings, load_settings
from xuanpin_contracts.crisis import Usage
from xuanpin_contracts.errors import BadInput, StoreFailed
from xuanpin_contracts.model import ChatModel
from xuanpin_contracts.money import ExchangeRates
from xuanpin_pipelines.profit.data_files import BUNDLED, card_files

if TYPE_CHECKING:
    from xuanpin_pipelines.profit.terms import Terms

RATES_KEY = "exchange rates"
RATES_MEMORY_SECONDS = 30


def _load_terms(folder: Path) -> "Terms":
    from xuanpin_pipelines.profit.terms import load_terms  # A command that only reads reports needs none of it.

    return load_terms(folder)


class AppContext:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        try:
            settings.home.mkdir(parents=True, exist_ok=True, mode=0o700)
        except OSError as error:
            raise StoreFailed("error.cannot_make_home", home=settings.home, cause=error.strerror) from error
        keep_private(settings.home / FILE_NAME)
        self.database = Database(settings.database_address)
        migrate(self.database)
        self._terms: tuple[object, Terms] | None = None
        self._rates: tuple[float, Attempt | None] | None = None
        self._terms_lock, self._rates_lock = threading.Lock(), threading.Lock()
        self.outbound = Outbound(settings, self.database)

    @classmethod
    def open(cls, home: Path | None = None, **settings: Any) -> Self:
        return cls(load_settings(home, **settings))

    def close(self) -> None:
        self.outbound.close()
        self.database.engine.dispose()

    def terms(self) -> "Terms":
        """Rate cards, exchange rates and gates, read again whenever the user has edited one or rates are fetched."""
        edited, fetched = self.edited_files(), last.kept if (last := self.last_rates_fetch()) else ""
        with self._terms_lock:  # Or each thread of a run would read them, and build its own searches for goods.
            if not self._terms or self._terms[0] != (edited, fetched):
                terms = _load_terms(self.settings.home)
                terms = terms.with_rates(ExchangeRates.model_validate_json(fetched)) if fetched else terms
                self._terms = (edited, fetched), terms
            return self._terms[1]

    def terms_despite_mistakes(self) -> "Terms":
        """For a stop, which must not wait for a card to be corrected: the last that could be read, or the bundled."""
        try:
            return self.terms()
        except BadInput as error:
            return replace(self._terms[1] if self._terms else _load_terms(BUNDLED), mistake=error.remark)

    def edited_files(self) -> set[tuple[Path, int]]:
        """The seller's own files of terms, each with the time of its last change."""
        home = self.settings.home
        paths = (*home.glob("*.toml"), *card_files(home).values())
        return {(path, path.stat().st_mtime_ns) for path in paths if path.exists()}

    def last_rates_fetch(self, *, read_again: bool = False) -> Attempt | None:
        """Remembered for a little while, so that a run does not query it for each product."""
        with self._rates_lock:
            if read_again or not self._rates or time.monotonic() - self._rates[0] > RATES_MEMORY_SECONDS:
                with self.database.read() as connection:
                    self._rates = time.monotonic(), attempts.find(connection, RATES_KEY)
            return self._rates[1]

    def model(self, most: Usage | None = None) -> ChatModel | None:
        """A fresh allowance, by default that of one negotiation. None when no model is in use."""
        settings = self.settings
        if not settings.uses_model:
            return None
        from xuanpin.infra.allowance import Allowance  # Brings httpx, which most commands do not need.

        most = most or Usage(model_calls=settings.model_calls_per_negotiation, tokens=settings.negotiation_tokens)
        return Allowance(settings, self.database, self.outbound, most)
