"""Writes the sample folder, in the layouts that the real tools export, dated up to today."""

import csv
import math
import shutil
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from importlib.resources import files
from pathlib import Path
from random import Random
from typing import Any

from xuanpin.locales.words import Words
from xuanpin.ops.demo.sales import month_of_sales
from xuanpin_contracts.base import Language, remark
from xuanpin_contracts.errors import BadInput

Sample = dict[str, Any]

CRISIS_PRODUCT = "B0DEMO0002"
CRISIS = remark("demo.crisis")

_OPENINGS = [
    "上周到手的",
    "朋友送的",
    "直播间买的",
    "用了一个月的",
    "给家里添的",
    "办公室用的",
    "纠结很久才买的",
    "同事带我买的",
]
_QUESTIONS = ["有没有人用过，想问问尺寸", "在哪里买的呀，求链接", "和另一款有什么区别", "有几个颜色可以选"]
_ENDINGS = [
    "白色那款",
    "放了几张图",
    "昨天到的",
    "评论区可以问我",
    "对比过三家",
    "先记录一下",
    "大号的",
    "周末再补细节",
    "写给同好看",
]


def start_demo(folder: Path, language: Language) -> None:
    """It empties only a folder that an earlier demo made."""
    marker = folder / ".xuanpin-demo"
    if folder.exists() and not marker.exists() and (folder.is_file() or any(folder.iterdir())):
        raise BadInput("cli.folder_not_empty", folder=folder)
    for name in ("sample", "home", "reports"):
        if (folder / name).exists():
            shutil.rmtree(folder / name)
    folder.mkdir(parents=True, exist_ok=True)
    marker.touch()
    (folder / "README.txt").write_text(Words(language)("demo.readme") + "\n", encoding="utf-8")
    write_sample(folder / "sample", datetime.now(UTC), language)


def write_sample(folder: Path, now: datetime, language: Language) -> None:
    text = (files(__package__) / "products.toml").read_text(encoding="utf-8")
    products: list[Sample] = tomllib.loads(text)["product"]
    chance = Random(0)
    _write_records(folder / "候选商品-示例.csv", [_candidate(product, language) for product in products])
    _write_records(folder / "卖家精灵-示例.csv", [_listing(product) for product in products if "amazon" in product])
    _write_records(folder / "小红书-示例.csv", [note for product in products for note in _notes(product, now, chance)])
    for product in products:
        for trend in product.get("trends", ()):
            _write(
                folder / product["asin"] / f"multiTimeline-{trend['country']}-示例.csv", _timeline(trend, now, chance)
            )
        if offers := product.get("offers"):
            _write_records(folder / product["asin"] / "Shopee竞品-示例.csv", list(_offers(offers, chance)))
        for key, name in (("reviews", "Shopee本店评价"), ("rivals_reviews", "Shopee竞品评价")):
            if said := product.get(key):
                _write_records(folder / product["asin"] / f"{name}-示例.csv", list(_reviews(key, said, now)))
    sold = [one for p in products if "sales" in p for one in month_of_sales(p["asin"], p["sales"], now.date(), chance)]
    _write_records(folder / "Order.all-示例.csv", [order for order, _ in sold])
    _write_records(folder / "Income.released-示例.csv", [income for _, income in sold if income])


def _candidate(product: Sample, language: Language) -> Sample:
    terms = {trend["column"]: trend["term"] for trend in product.get("trends", ())}
    name = product["name" if language == "zh" else "title"]
    return {"ASIN": product["asin"], "名称": name, "关键词": product["keyword"], **product["sheet"], **terms}


def _listing(product: Sample) -> Sample:
    amazon = product["amazon"]
    return {
        "ASIN": product["asin"],
        "商品标题": product["title"],
        "价格($)": amazon["price"],
        "评分": amazon["rating"],
        "评分数": amazon["reviews"],
        "月新增评分数": amazon["new_reviews"],
        "大类BSR": amazon["rank"],
        "月销量": amazon["sales"],
        "月销量增长率": f"{amazon['growth']:.0%}",
        "包装重量": f"{amazon['grams']} g",
    }


def _notes(product: Sample, now: datetime, chance: Random) -> Iterator[Sample]:
    for label, count in product.get("notes", {}).items():
        remarks = {"positive": product["praise"], "neutral": _QUESTIONS, "negative": product["complaints"]}[label]
        openings = ["刷到这个", "想入一个", "最近在看", "姐妹们这个"] if label == "neutral" else _OPENINGS
        wordings = [(opening, said, ending) for opening in openings for said in remarks for ending in _ENDINGS]
        for index, (opening, said, ending) in enumerate(chance.sample(wordings, count)):
            name = f"{product['asin']}-{label}-{index}"
            published = now - timedelta(days=0.2 + 27 * (index + chance.random()) / count)
            yield {
                "id": name,
                "author": f"示例-{name}",
                "published_at": published.isoformat(timespec="seconds"),
                "likes": int(chance.lognormvariate(3.5, 1)),
                "text": f"{opening}{product['keyword']}，{said}。{ending}",
            }


def _reviews(prefix: str, said: Sequence[tuple[int, int, str]], now: datetime) -> Iterator[Sample]:
    """Each entry is a number of buyers, their stars and their words."""
    for count, stars, text in said:
        for index in range(count):
            at = now - timedelta(days=1 + 20 * (index + 0.5) / count)
            author = f"sample-{prefix}-{stars}-{count}-{index}"
            yield {"author_username": author, "rating_star": stars, "comment": text, "ctime": int(at.timestamp())}


def _timeline(trend: Sample, now: datetime, chance: Random) -> Iterator[Sequence[object]]:
    last_sunday = now.date() - timedelta(days=now.weekday() + 8)
    weeks = range(-208, 1)
    levels = [
        (1 + trend["yearly_growth"]) ** (week / 52)
        * (1 + trend["season"] * math.cos(2 * math.pi * week / 52.18))
        * chance.gauss(1, 0.04)
        for week in weeks
    ]
    yield from (["Category: All categories"], [], ["Week", f"{trend['term']}: ({trend['country']})"])
    for week, level in zip(weeks, levels, strict=True):
        yield [last_sunday + timedelta(weeks=week), round(100 * level / max(levels))]


def _offers(offers: Sample, chance: Random) -> Iterator[Sample]:
    for number in range(1, 25):
        yield {
            "title": f"{offers['title']} (sample {number})",
            "price": f"฿{round(offers['median'] * chance.lognormvariate(0, 0.18), -1) - 1:,.0f}",
            "sold": int(chance.lognormvariate(5.5, 1.1)),
            "shop": f"sample-shop-{number % 11}",
        }


def _write_records(path: Path, rows: Sequence[Sample]) -> None:
    header = list(dict.fromkeys(name for row in rows for name in row))
    _write(path, [header, *([row.get(name, "") for name in header] for row in rows)])


def _write(path: Path, rows: Iterable[Sequence[object]]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows(rows)
