"""The settings of workers, logs and traces."""

from typing import Literal, Self

from pydantic import Field, SecretStr, field_validator, model_validator

from xuanpin_contracts.base import Contract


class JobSettings(Contract):
    heartbeat_seconds: float = Field(2, gt=0, description="How often a worker shows it is alive and looks for work")
    takeover_seconds: float = Field(20, gt=0, description="The silence after which others take over a worker's jobs")
    log_level: Literal["debug", "info", "warning", "error"] = Field("info", description="What serve and worker log")
    log_format: Literal["text", "json"] = Field("text", description="Lines for people, or for a log collector")
    traces_url: SecretStr | None = Field(
        None, description="An OTLP/HTTP address, such as http://localhost:4318/v1/traces; without it no span is sent"
    )

    @field_validator("log_level", "log_format", mode="before")
    @classmethod
    def _lower_case(cls, name: object) -> object:
        return name.lower() if isinstance(name, str) else name

    @field_validator("traces_url")
    @classmethod
    def _web_address(cls, url: SecretStr | None) -> SecretStr | None:
        if url and not url.get_secret_value().startswith(("http://", "https://")):
            raise ValueError("must start with http:// or https://")
        return url

    @model_validator(mode="after")
    def _room_for_a_late_heartbeat(self) -> Self:
        if self.takeover_seconds < 3 * self.heartbeat_seconds:
            raise ValueError("takeover_seconds must be at least three times heartbeat_seconds")
        return self
