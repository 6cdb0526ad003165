"""What every contract is made of: a frozen model, and the one way to carry words."""

import re
from typing import Annotated, Literal

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    JsonValue,
    SerializationInfo,
    field_serializer,
    model_validator,
)
from pydantic_core import to_jsonable_python

Language = str
"""The name of a catalogue, such as `zh`."""
Market = Literal["TH", "VN", "MY", "SG", "PH"]
Ratio = Annotated[float, Field(ge=0, le=1)]
Count = Annotated[int, Field(ge=0, le=10**12)]


def _split_commas(value: object) -> object:
    if isinstance(value, str):
        return [part.strip() for part in re.split("[,，]", value) if part.strip()]
    return value


CommaSeparated = BeforeValidator(_split_commas)
"""Lets a setting that is a list also be typed as `a,b`."""


class Contract(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class SomeSettings(Contract):
    """A part of the settings. It is not validated by itself, so no command need wait for its schema."""

    model_config = ConfigDict(defer_build=True)


class Remark(Contract):
    """Any text for a person, worded only when it is read: serialise with `context={"words": remark -> str}`."""

    code: str
    params: dict[str, JsonValue] = Field(default_factory=dict)
    text: str = ""

    def __hash__(self) -> int:
        return hash(self.model_dump_json())

    @model_validator(mode="before")
    @classmethod
    def _from_format_1(cls, stored: object) -> object:
        """Format 1 stored the cause of a failure already worded, as `{"zh": ..., "en": ...}`."""
        return {"code": "error.as_stored", "params": stored} if isinstance(stored, dict) and "zh" in stored else stored

    @field_serializer("text")
    def _worded(self, text: str, info: SerializationInfo) -> str:
        return str(info.context["words"](self)) if info.context else text


def remark(code: str, /, **params: object) -> Remark:
    """Money, dates and tuples among the parameters are kept in their JSON form."""
    return Remark(code=code, params=to_jsonable_python(params))
