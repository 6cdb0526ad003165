"""A shop of made-up data, built by every command that prints JSON, and all that can be read back from it."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

from pydantic_core import to_jsonable_python

from shops import cli_json, write_table
from xuanpin.demo.sample import CRISIS, CRISIS_PRODUCT
from xuanpin.locales.words import Words
from xuanpin.services.crises import list_crises
from xuanpin.services.evidence import StoredEvidence
from xuanpin.services.products import get_product, product_ids
from xuanpin.services.reports import get_report, version_count
from xuanpin.services.runs import list_runs
from xuanpin.services.schedules import list_schedules

PRODUCT = "B0DEMO0001"
CORRECTED_NOTE = f"{PRODUCT}-negative-0"


def play():
    """Fills the current home. Gives what each command printed. The files are dated up to today, whenever that is."""
    printed = {"demo": cli_json("demo", "demo")}
    sample = Path("demo/sample")
    trend = min((sample / PRODUCT).glob("multiTimeline*"))
    term = trend.read_text(encoding="utf-8-sig").splitlines()[2].partition(",")[2]
    regions = sample / PRODUCT / "geoMap.csv"
    regions.write_text(f"Category: All categories\n\nRegion,{term}\nBangkok,100\nChiang Mai,60\n", encoding="utf-8")
    stray = write_table("stray.csv", [{"text": "路过看看", "likes": "3"}, {"text": "", "likes": "1"}])
    start = datetime(2026, 1, 1, tzinfo=UTC)
    counts = [{"timestamp": start + timedelta(hours=hour), "value": 200 if hour > 300 else 1} for hour in range(310)]
    files = {
        "candidates": sample / "候选商品-示例.csv",
        "listings": sample / "卖家精灵-示例.csv",
        "notes": sample / "小红书-示例.csv",
        "offers": min(sample.glob("*/Shopee*")),
        "trends": trend,
        "regions": regions,
    }
    steps = {f"inspect ({kind})": ("inspect", path) for kind, path in files.items()} | {
        "import": ("import", sample, stray),
        "assign": ("assign",),
        "report": ("report",),
        "edit": ("edit", PRODUCT, "cost=9.5"),
        "label": ("label", PRODUCT, CORRECTED_NOTE, "neutral"),
        "crisis": ("crisis", PRODUCT, "24小时内新增40条负面笔记"),
        "crisis (resolve)": ("crisis", PRODUCT, "--resolve"),
        "crisis (hazard)": ("crisis", CRISIS_PRODUCT, Words("zh")(CRISIS)),
        "show": ("show",),
        "show (one)": ("show", PRODUCT, "--version", 1),
        "searches": ("searches",),
        "profit": ("profit", "--card", "shopee-th", "--price", "499 THB", "--cost", 22, "--weight", "350g"),
        "cards list": ("cards", "list"),
        "replay": ("replay", write_table("counts.csv", counts)),
        "schedule add": ("schedule", "add", "morning", "--cron", "7 9 * * *"),
        "schedule list": ("schedule", "list"),
        "alerts": ("alerts",),
        "doctor": ("doctor",),
    }
    return printed | {name: cli_json(*arguments) for name, arguments in steps.items()}


def contents(shop):
    return to_jsonable_python(
        {
            "products": {product_id: _product(shop, product_id) for product_id in product_ids(shop)},
            "crises": list_crises(shop).items,
            "schedules": list_schedules(shop),
            "runs": list_runs(shop),
        }
    )


def _product(shop, product_id):
    evidence = StoredEvidence(shop, product_id)
    notes = evidence.notes("product")
    return {
        "sheet": get_product(shop, product_id).sheet,
        "reports": [get_report(shop, product_id, number + 1) for number in range(version_count(shop, product_id))],
        "listings": evidence.listings(),
        "trends": evidence.trends(),
        "regions": evidence.regions(),
        "offers": evidence.offers(),
        # A later classifier may change its own labels, but never the seller's.
        "notes": {note.id: [note.text, note.published_at, note.likes] for note in notes},
        "corrections": {note.id: note.label for note in notes if note.labelled_by == "seller"},
    }
