"""One product's or one negotiation's use of the model. Every limit is checked before the call."""

from datetime import date

import httpx

from xuanpin.infra import spending
from xuanpin.infra.database import Database
from xuanpin.infra.model.endpoint import Endpoint
from xuanpin.infra.outbound import MODEL, Outbound
from xuanpin_contracts.crisis import Usage
from xuanpin_contracts.deadline import Deadline
from xuanpin_contracts.model import ModelFailed, ModelSettings
from xuanpin_pipelines.connectors.http import PASSING_STATUSES, retry_after
from xuanpin_pipelines.connectors.wire import Fault, Reply

RETRY_SECONDS = 1.0
LONGEST_RETRY_SECONDS = 10


class Allowance:
    """A `ChatModel`. Once the model has hung or been down for one seat, the other seats do not wait for it."""

    def __init__(self, settings: ModelSettings, database: Database, outbound: Outbound, most: Usage) -> None:
        self._settings, self._database, self._outside, self._most = settings, database, outbound, most
        self._endpoint = Endpoint(settings)
        self._down: ModelFailed | None = None
        self.usage = Usage()

    def ask(self, instructions: str, data: str, deadline: Deadline) -> str:
        if self._down:
            raise self._down
        # A token a character is about right for Chinese and generous for English.
        estimate = len(instructions) + len(data) + self._settings.model_reply_tokens
        if not self._has_room(estimate):
            raise ModelFailed("model.run_limit")
        deadline.check()
        with self._outside.calling(MODEL, ModelFailed):
            request, day = self._endpoint.request(instructions, data), self._outside.today()
            try:
                completion = self._endpoint.completion(self._reply(request, day, estimate, deadline))
            except ModelFailed as error:
                self._down = error
                raise
            if completion.tokens is not None:
                self._correct(day, completion.tokens - estimate)
        return self._endpoint.text(completion)

    def _reply(self, request: httpx.Request, day: date, estimate: int, deadline: Deadline) -> Reply:
        """A passing fault is tried once more. A refusal or a timeout never is."""
        outcome = self._send(request, day, estimate, deadline)
        wait = _wait_before_retry(outcome)
        if wait is not None and wait < min(LONGEST_RETRY_SECONDS, deadline.remaining()) and self._has_room(estimate):
            deadline.sleep(wait)
            outcome = self._send(request, day, estimate, deadline)
        if isinstance(outcome, Fault):
            raise self._endpoint.failure(outcome.cause)
        return outcome

    def _send(self, request: httpx.Request, day: date, estimate: int, deadline: Deadline) -> Reply | Fault:
        self._reserve(day, estimate)
        outcome = self._outside.http.wire.send(request, self._settings.model_timeout_seconds, deadline)
        # An error costs no tokens. A call that timed out may still be charged, so its estimate stands.
        if outcome.passing if isinstance(outcome, Fault) else outcome.status != 200:
            self._correct(day, -estimate)
        return outcome

    def _has_room(self, tokens: int) -> bool:
        return self.usage.model_calls < self._most.model_calls and self.usage.tokens + tokens <= self._most.tokens

    def _reserve(self, day: date, tokens: int) -> None:
        most_calls, most_tokens = self._settings.model_calls_per_day, self._settings.model_tokens_per_day
        with self._database.write() as connection:
            reserved = spending.reserve(connection, MODEL, day, most_calls, tokens, most_tokens)
        if not reserved:
            raise ModelFailed("model.day_limit")
        self.usage = Usage(model_calls=self.usage.model_calls + 1, tokens=self.usage.tokens + tokens)

    def _correct(self, day: date, tokens: int) -> None:
        self.usage = Usage(model_calls=self.usage.model_calls, tokens=self.usage.tokens + tokens)
        with self._database.write() as connection:
            spending.correct_tokens(connection, MODEL, day, tokens)


def _wait_before_retry(outcome: Reply | Fault) -> float | None:
    if isinstance(outcome, Fault):
        return RETRY_SECONDS if outcome.passing else None
    if outcome.status not in PASSING_STATUSES:
        return None
    asked = retry_after(outcome)
    return RETRY_SECONDS if asked is None else max(0, asked)
