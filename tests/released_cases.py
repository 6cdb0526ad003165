"""What a shop holds, to compare with what an earlier release read in it."""

import gzip
import json

from pydantic_core import to_jsonable_python

from shops import evidence_of
from xuanpin.crises.service import list_crises
from xuanpin.products.service import get_product, product_ids
from xuanpin.reports.results import read_results
from xuanpin.reports.service import get_report
from xuanpin.runs.schedules import list_schedules
from xuanpin.runs.service import list_runs


def contents_then(folder):
    return json.loads(gzip.decompress((folder / "contents.json.gz").read_bytes()))


def contents(shop):
    def product(product_id):
        evidence = evidence_of(shop, product_id)
        return vars(evidence) | {
            "sheet": get_product(shop, product_id).sheet,
            "reports": [get_report(shop, product_id, n + 1) for n in range(get_report(shop, product_id).version)],
            # A later classifier may change its own labels, but never the seller's.
            "notes": {note.id: [note.text, note.published_at, note.likes] for note in evidence.notes},
            "corrections": {note.id: note.label for note in evidence.notes if note.labelled_by == "seller"},
        }

    products = {product_id: product(product_id) for product_id in product_ids(shop)}
    rest = {"crises": list_crises(shop).items, "schedules": list_schedules(shop), "runs": list_runs(shop)}
    return to_jsonable_python({"products": products, "results": read_results(shop), **rest})


def as_much_as(now, then):
    """`now`, without the fields that have been added since."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {name: as_much_as(now[name], then[name]) for name in then if name in now}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(as_much_as, now, then))
    return now
