"""One chat completion, in the plainest form that every OpenAI-compatible server takes."""

import re
from dataclasses import dataclass, field
from typing import Any

import httpx
from pydantic import BaseModel, Field, ValidationError

from xuanpin_contracts.base import Remark, remark
from xuanpin_contracts.model import ModelFailed, ModelSettings
from xuanpin_pipelines.connectors.http import HEADERS, NOT_UNDERSTOOD, Service, json_object
from xuanpin_pipelines.connectors.wire import Reply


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


class Endpoint:
    def __init__(self, settings: ModelSettings) -> None:
        assert settings.model and settings.model_base_url
        self._settings = settings
        self._service = Service(settings.model, settings.model_base_url, per_minute=0, key=settings.model_api_key)

    def failure(self, cause: Remark) -> ModelFailed:
        return ModelFailed(self._service.failure(cause).remark)

    def request(self, instructions: str, data: str) -> httpx.Request:
        key = self._service.secret
        if not (key.isascii() and key.isprintable()):
            raise self.failure(remark("model.bad_key"))
        if not (url := self._url()):
            raise self.failure(remark("model.bad_address"))
        quirks = next((quirks for host, quirks in QUIRKS.items() if re.fullmatch(host, url.host)), Quirks())
        body = {
            "model": self._settings.model,
            "messages": [{"role": "system", "content": instructions}, {"role": "user", "content": data}],
            quirks.length_field: self._settings.model_reply_tokens,
            **quirks.options,
        }
        headers = HEADERS | ({"Authorization": f"Bearer {key}"} if key else {})
        return httpx.Request("POST", url, headers=headers, json=body)

    def completion(self, reply: Reply) -> Completion:
        document = json_object(reply)
        if reply.status == 200:
            try:
                return Completion.model_validate(document)
            except ValidationError:
                pass  # It quotes the reply, so it is not chained to the failure below.
            if not self._service.complaint(document):
                raise self.failure(NOT_UNDERSTOOD)
        raise self.failure(self._service.status_cause(reply, "XUANPIN_MODEL_API_KEY"))

    def text(self, completion: Completion) -> str:
        """The answer, without the reasoning that some models put before it."""
        choice = completion.choices[0]
        if choice.message.refusal or choice.finish_reason == "content_filter":
            raise self.failure(remark("model.declined"))
        answer = (choice.message.content or "").rpartition("</think>")[2].partition("<think>")[0].strip()
        if not answer and choice.finish_reason == "length":
            raise self.failure(remark("model.out_of_tokens"))
        return self._service.hide(answer)

    def _url(self) -> httpx.URL | None:
        # Vendors' pages show the address both with and without its last part.
        base = self._service.base_url.rstrip("/").removesuffix("/chat/completions")
        try:
            url = httpx.URL(f"{base}/chat/completions")
        except (httpx.InvalidURL, UnicodeError):
            return None
        return url if (url.port or 0) < 2**16 else None
