"""The texts that the classifier learns from and is scored on."""

import csv
import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from xuanpin_pipelines.sentiment.classifier import LABELS

HERE = Path(__file__).parent
SIGNS = dict(zip("-0+", LABELS, strict=True))
SHOP = "os10"
CHATTER = ("weibo_ewect", "autoforum_3class")
UNSEEN_SHOPS = ("cosmetics_aspects", "asap_sample", "chnsenticorp_htl_extra")
ABROAD = ("th_social", "vi_phones", "id_tokopedia", "ms_social", "en_amazon_grocery")
INJURIES = "en_injuries"
# Scored at the very end and never learned from, nor are the written texts on their kind. Of the other sets, a share is.
TEST_PRODUCTS = {"foundation", "cleanser", "sunscreen", "sunscreen_cleanser"}
TEST_SHARE = 0.15
# What choices are made on. The bundled weights learn from these too.
TRIAL_PRODUCTS = {"milktea", "drinks", "car_decal", "car_accessories", "lipstick", "lip_eye_makeup"}
TRIAL_SHARE = 0.12


@dataclass(frozen=True)
class Row:
    """`source` is given or labelled (Xiaohongshu texts, with the set's labels or ours), written, or a set's name."""

    source: str
    product: str
    text: str
    is_note: bool
    label: str | None
    hazard: str | None = None
    """A kind of hazard, `any` where the kind was not recorded, empty for none, None where nobody looked."""
    complaints: tuple[str, ...] | None = None

    @property
    def is_xiaohongshu(self) -> bool:
        return self.source in ("given", "labelled")

    @property
    def part(self) -> str:
        """test, trial or train. It follows from the product or the text alone."""
        if self.is_xiaohongshu or (self.source == "written" and not self.product.startswith("mixed")):
            return "test" if self.product in TEST_PRODUCTS else "trial" if self.product in TRIAL_PRODUCTS else "train"
        place = int(text_id(self.text), 16) / 16**12
        if self.source in UNSEEN_SHOPS or (place < TEST_SHARE and self.source != "written"):
            return "test"
        return "trial" if TEST_SHARE <= place < TEST_SHARE + TRIAL_SHARE else "train"


def text_id(text: str) -> str:
    return hashlib.sha1(text.encode()).hexdigest()[:12]


def _table(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        if path.suffix == ".tsv":
            return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
        return list(csv.DictReader(file))


def _product(path: Path) -> str:
    return path.name.split(".")[0].removeprefix("xhs_").removeprefix("extra_")


@cache
def _labels(folder: str) -> dict[str, tuple[str, dict[str, str]]]:
    paths = sorted(HERE.glob(f"{folder}/*.tsv"))
    return {row["text_sha1"]: (_product(path), row) for path in paths for row in _table(path)}


def _labelled_here(text: str, is_note: bool) -> Iterator[Row]:
    if found := _labels("labels").get(text_id(text)):
        product, row = found
        yield Row("labelled", product, text, is_note, SIGNS[row["label"]], row["hazard"])


def _xiaohongshu(folder: Path) -> Iterator[Row]:
    """Texts that came without labels take theirs from labels/, by a hash of the text."""
    for path in sorted(folder.glob("xiaohongshu/*.csv")):
        for row in _table(path):
            yield Row(
                "given", _product(path), row["text"], row["kind"] == "note", row["label"], "any" * int(row["hazard"])
            )
    for path in sorted(folder.glob("unlabelled/*.csv")):
        for row in _table(path):
            yield from _labelled_here(row["text"], row["kind"] == "note")


def _exported(folder: Path) -> Iterator[Row]:
    """Those texts of MediaCrawler's exports that labels/ knows."""
    records = [row for path in sorted(folder.glob("*.csv")) for row in _table(path)]
    for path in sorted(folder.glob("*.jsonl")):
        records += map(json.loads, filter(None, path.read_text(encoding="utf-8-sig").split("\n")))
    texts = {row.get("content") or f"{row.get('title')} {row.get('desc')}": "title" in row for row in records}
    for text, is_note in texts.items():
        yield from _labelled_here(text, is_note)


def _written() -> Iterator[Row]:
    for path in sorted(HERE.glob("written/*.tsv")):
        for row in _table(path):
            yield Row("written", _product(path), row["text"], row["kind"] == "n", SIGNS[row["label"]], row["hazard"])


def _reviews(path: Path) -> Iterator[Row]:
    """Where they were read for hazards, labels/hazards/ tells what was found."""
    for row in _table(path):
        complaints = tuple(row["complaints"].split(";")) if "complaints" in row else None
        review = Row(path.stem, row.get("category", ""), row["text"], False, row.get("label"), complaints=complaints)
        if path.stem == INJURIES:
            yield replace(review, hazard="any")
        elif ours := next(_labelled_here(review.text, is_note=False), None) if path.stem in CHATTER else None:
            yield replace(ours, source="relabelled")
        elif review.label in LABELS:
            found = _labels("labels/hazards").get(text_id(review.text))
            yield replace(review, hazard=found[1]["hazard"]) if found else review


def everything(chinese: Path, abroad: Path, exports: Path | None) -> list[Row]:
    sets = (SHOP, *CHATTER, *UNSEEN_SHOPS, *ABROAD, INJURIES)
    paths = {path.stem: path for folder in (chinese / "reviews", abroad) for path in folder.glob("*.csv")}
    rows = [*_xiaohongshu(chinese), *(_exported(exports) if exports else ()), *_written()]
    return rows + [row for name in sets for row in _reviews(paths[name])]
