"""TOML files that sellers edit by hand, read with errors that name the file, the key and the cause."""

import hashlib
import tomllib
from decimal import Decimal
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from xuanpin_contracts.base import Contract, Remark, remark
from xuanpin_contracts.errors import BadInput, Mistake

BUNDLED = Path(__file__).parent / "data"
# A home is laid out like the bundled folder.
CARDS_FOLDER = "cards"
RATES_FILE = "exchange-rates.toml"
GATES_FILE = "gates.toml"
GOODS_FILE = "goods.toml"

Model = TypeVar("Model", bound=Contract)

_CAUSES = {
    "missing": "terms.missing",
    "extra_forbidden": "terms.unknown_key",
    "literal_error": "terms.one_of",
    "greater_than": "terms.above",
    "greater_than_equal": "terms.at_least",
    "less_than_equal": "terms.at_most",
    **dict.fromkeys(("decimal_parsing", "decimal_type", "float_parsing"), "terms.number"),
    **dict.fromkeys(("date_from_datetime_parsing", "date_from_datetime_inexact"), "terms.date"),
}


def card_files(folder: Path) -> dict[str, Path]:
    """The cards of a home, or of the bundled folder, by name. Editors' hidden and lock files are passed over."""
    paths = sorted((folder / CARDS_FOLDER).glob("[!.~]*.[tT][oO][mM][lL]"))
    return {path.stem.lower(): path for path in paths}


def read_toml(path: Path, model: type[Model]) -> Model:
    try:
        return model.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig"), parse_float=Decimal))
    except OSError as error:
        raise BadInput("terms.unreadable", path=path, cause=error.strerror) from error
    except UnicodeDecodeError as error:
        raise BadInput("terms.not_utf8", path=path) from error
    except tomllib.TOMLDecodeError as error:
        raise BadInput("terms.not_toml", path=path, cause=str(error)) from error
    except ValidationError as error:
        raise BadInput("error.about", subject=path, causes=faults_of(error)) from error


def faults_of(error: ValidationError) -> list[Remark]:
    """Each names its key. The value is left out: it may be a secret."""
    return [remark("terms.fault", key=_key(fault), cause=_cause(fault)) for fault in error.errors()]


def digest_of(*parts: str) -> str:
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:16]


def _key(fault: ErrorDetails) -> str:
    """Such as `fees[2].rate`, counting from 1 as a reader of the file would."""
    steps = (f"[{step + 1}]" if isinstance(step, int) else f".{step}" for step in fault["loc"] if step != "[key]")
    return "".join(steps).lstrip(".")


def _cause(fault: ErrorDetails) -> Remark:
    context = fault.get("ctx", {})
    if isinstance(mistake := context.get("error"), Mistake):
        return mistake.remark
    return remark(
        _CAUSES.get(fault["type"], "terms.invalid"), **{k: str(v) for k, v in context.items()}, cause=fault["msg"]
    )
