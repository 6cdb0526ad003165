"""One chat completion, in the plainest form that every OpenAI-compatible server takes."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from xuanpin_contracts.deadline import Deadline
from xuanpin_contracts.model import ModelFailed, ModelSettings
from xuanpin_pipelines.connectors.http import Http, Meter
from xuanpin_pipelines.connectors.service import Service, refusal
from xuanpin_pipelines.connectors.wire import Reply

ROUTE = "/chat/completions"


@dataclass(frozen=True)
class Quirks:
    length_field: str = "max_tokens"
    options: dict[str, Any] = field(default_factory=lambda: {"temperature": 0})


# Thinking is turned off where a vendor has a switch: it would spend the reply's tokens before the answer began.
QUIRKS = {
    # Its reasoning models refuse both `max_tokens` and a temperature.
    r"api\.openai\.com": Quirks("max_completion_tokens", {}),
    r"api\.deepseek\.com": Quirks(options={"temperature": 0, "thinking": {"type": "disabled"}}),
    # Qwen3 refuses to think unless the reply is streamed.
    r"dashscope(-\w+)?\.aliyuncs\.com": Quirks(options={"temperature": 0, "enable_thinking": False}),
}


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Tokens(BaseModel):
    total_tokens: int | None = Field(None, ge=0, le=10**8)


class Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Tokens | None = None

    @property
    def tokens(self) -> int | None:
        return self.usage.total_tokens if self.usage else None

    def answer(self) -> str:
        """Without the reasoning that some models put before it."""
        choice = self.choices[0]
        if choice.message.refusal or choice.finish_reason == "content_filter":
            raise ModelFailed("model.declined")
        answer = (choice.message.content or "").rpartition("</think>")[2].partition("<think>")[0].strip()
        if not answer and choice.finish_reason == "length":
            raise ModelFailed("model.out_of_tokens")
        return answer


def complete(
    http: Http, settings: ModelSettings, instructions: str, data: str, meter: Meter, deadline: Deadline
) -> Completion:
    assert settings.model and settings.model_base_url
    # Vendors' pages show the address both with and without its last part.
    address = settings.model_base_url.rstrip("/").removesuffix(ROUTE)
    seconds = settings.model_timeout_seconds
    model = Service("model", address, key=settings.model_api_key, attempts=2, seconds=seconds, title=settings.model)
    messages = [{"role": "system", "content": instructions}, {"role": "user", "content": data}]
    body = {"model": settings.model, "messages": messages, **options(settings)}
    return http.call(model, model.request(ROUTE, {}, body), _read, deadline, meter)


def options(settings: ModelSettings) -> dict[str, Any]:
    host = str(settings.model_base_url).split("/")[2].lower()
    quirks = next((quirks for pattern, quirks in QUIRKS.items() if re.fullmatch(pattern, host)), Quirks())
    return {quirks.length_field: settings.model_reply_tokens, **quirks.options}


def _read(reply: Reply) -> Completion:
    with suppress(ValidationError):
        return Completion.model_validate(reply.document)
    raise refusal(reply.document)
