"""Made-up reviews, as Shopee exports them."""

from datetime import UTC, datetime, timedelta

from shops import CUP, give, give_rivals

FIRES = [
    "ชาร์จทิ้งไว้แล้วไฟลุก เกือบไหม้บ้าน",
    "Vừa cắm sạc thì bốc cháy, khói khắp phòng",
    "Baru cas sekejap terus terbakar, keluar asap",
    "It caught fire on my desk while charging",
]


def review_rows(texts, stars=1, *, hours_apart=5, **fields):
    now = datetime.now(UTC)
    return [
        {
            "author_username": f"buyer-{stars}-{number}",
            "rating_star": stars,
            "comment": text,
            "ctime": int((now - timedelta(hours=1 + hours_apart * number)).timestamp()),
            **fields,
        }
        for number, text in enumerate(texts)
    ]


def cup_on_test(shop, **cells):
    give(shop, "sheet.csv", [CUP | cells])
    give_rivals(shop, "CUP-1")


def cup_with_a_warning(shop):
    cup_on_test(shop)
    give(shop, "reviews.csv", review_rows(FIRES[:2]) + review_rows([""] * 40, 5), product="CUP-1")
