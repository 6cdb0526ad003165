"""One product's or one negotiation's use of the model. Every limit is checked before the call."""

from collections.abc import Iterator
from contextlib import contextmanager

from xuanpin.infra import spending
from xuanpin.infra.database import Database
from xuanpin.infra.outbound import MODEL, Outbound
from xuanpin.infra.settings import Settings
from xuanpin_contracts.crisis import Usage
from xuanpin_contracts.deadline import Deadline
from xuanpin_contracts.errors import SourceFailed
from xuanpin_contracts.live import Fault
from xuanpin_contracts.model import ModelFailed
from xuanpin_pipelines.connectors.model import complete


class Allowance:
    """A `ChatModel`. A call that fails ends the allowance, so that the other seats do not wait for the model too."""

    def __init__(self, settings: Settings, database: Database, outbound: Outbound, most: Usage) -> None:
        self._settings, self._database, self._outbound, self._most = settings, database, outbound, most
        self._day = settings.today
        self._ended: ModelFailed | None = None
        self.usage = Usage()

    def ask(self, instructions: str, data: str, deadline: Deadline) -> str:
        if self._ended:
            raise self._ended
        # A token a character is about right for Chinese and generous for English.
        estimate = len(instructions) + len(data) + self._settings.model_reply_tokens
        try:
            completion = complete(
                self._outbound.http, self._settings, instructions, data, lambda: self._paying(estimate), deadline
            )
        except SourceFailed as error:
            self._ended = ModelFailed(error.remark)
            raise self._ended from None
        if completion.tokens is not None:
            self._correct(completion.tokens - estimate)
        return completion.answer()

    @contextmanager
    def _paying(self, tokens: int) -> Iterator[None]:
        if self.usage.model_calls >= self._most.model_calls or self.usage.tokens + tokens > self._most.tokens:
            raise ModelFailed("model.run_limit")
        most_calls, most_tokens = self._settings.model_calls_per_day, self._settings.model_tokens_per_day
        with self._database.write() as connection:
            if not spending.reserve(connection, MODEL, self._day, most_calls, tokens, most_tokens):
                raise ModelFailed("model.day_limit")
        self.usage = Usage(model_calls=self.usage.model_calls + 1, tokens=self.usage.tokens + tokens)
        try:
            yield
        except Fault as fault:
            if fault.retry != "later":  # An error costs no tokens, but a call that timed out may still be charged.
                self._correct(-tokens)
            raise

    def _correct(self, tokens: int) -> None:
        self.usage = Usage(model_calls=self.usage.model_calls, tokens=self.usage.tokens + tokens)
        with self._database.write() as connection:
            spending.correct(connection, MODEL, self._day, tokens=tokens)
