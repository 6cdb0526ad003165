"""One chat completion, in the plainest form that every OpenAI-compatible server takes."""

import re
from contextlib import suppress
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from xuanpin_contracts.deadline import Deadline
from xuanpin_contracts.model import ModelFailed, ModelSettings
from xuanpin_pipelines.connectors.http import Http, Meter
from xuanpin_pipelines.connectors.service import Service, refusal
from xuanpin_pipelines.connectors.wire import Reply

ROUTE = "/chat/completions"
NO_THINKING = {"thinking": {"type": "disabled"}}

# By "host model", and the first that fits. Thinking is turned off where it can be: it would spend the reply's tokens.
QUIRKS: dict[str, dict[str, Any]] = {
    r"api\.deepseek\.com .*": {"temperature": 0, **NO_THINKING},
    # Qwen3 refuses to think unless the reply is streamed.
    r"([\w.-]+\.)?(dashscope(-\w+)?|maas)\.aliyuncs\.com .*": {"temperature": 0, "enable_thinking": False},
    # Kimi's temperatures are fixed. K2.7 refuses the switch, and K3 always thinks.
    r"api\.moonshot\.(cn|ai) kimi-k2\.[56].*": NO_THINKING,
    r"api\.moonshot\.(cn|ai) kimi-k3.*": {"reasoning_effort": "low"},
    r"api\.moonshot\.(cn|ai) .*": {},
    r"(.*:11434|ollama\.com) .*": {"temperature": 0, "reasoning_effort": "none"},
    r".*": {"temperature": 0},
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
    if host == "api.openai.com":  # Its reasoning models refuse both `max_tokens` and a temperature.
        return {"max_completion_tokens": settings.model_reply_tokens}
    quirks = next(
        QUIRKS[pattern] for pattern in QUIRKS if re.fullmatch(pattern, f"{host} {settings.model}", re.I | re.S)
    )
    return {"max_tokens": settings.model_reply_tokens, **quirks}


def _read(reply: Reply) -> Completion:
    with suppress(ValidationError):
        return Completion.model_validate(reply.document)
    raise refusal(reply.document)
