"""JSON, with every remark worded in the reader's language."""

from pydantic import BaseModel

from xuanpin.locales.words import CHINA, Words
from xuanpin.render.answers import narrative
from xuanpin_contracts.base import Language
from xuanpin_contracts.report import Report


def worded_json(contract: BaseModel, language: Language, timezone: str = CHINA) -> bytes:
    return contract.__pydantic_serializer__.to_json(contract, context={"words": Words(language, timezone)})


def report_json(report: Report, language: Language, timezone: str = CHINA) -> bytes:
    told = {"narrative": narrative(report, Words(language, timezone)), "narrative_language": language}
    questions = report.supplier_questions if report.narrative_language == language else ()
    return worded_json(report.model_copy(update=told | {"supplier_questions": questions}), language, timezone)
