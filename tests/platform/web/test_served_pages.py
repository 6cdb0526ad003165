import csv
import io
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import openpyxl
import pytest
from selectolax.lexbor import LexborHTMLParser

from shops import CUP, MAT, give, note_rows, write_table
from xuanpin.evidence.browse import list_files
from xuanpin.evidence.labels import product_notes
from xuanpin.evidence.service import unmatched_files
from xuanpin.products.service import get_product, product_ids
from xuanpin.reports import browse
from xuanpin.reports.edits import edit_product
from xuanpin.reports.service import get_report
from xuanpin.reports.update import current_report
from xuanpin.runs.schedules import add_schedule, list_schedules
from xuanpin.runs.service import list_runs
from xuanpin.web.timeline import draw_timeline
from xuanpin.web.visit import product_url
from xuanpin_contracts.detection import Hour

HOSTILE = "\"'><img src=x onerror=alert(1)><script>alert(1)</script>{{7*7}}"


def texts(answer, selector):
    return [" ".join(node.text().split()) for node in LexborHTMLParser(answer.text).css(selector)]


def form(answer, selector):
    """What a browser would send for a form as it is shown."""
    fields = {}
    for node in LexborHTMLParser(answer.text).css(f"{selector} input"):
        if node.attributes.get("type") != "checkbox" or "checked" in node.attributes:
            fields.setdefault(node.attributes["name"], []).append(node.attributes.get("value") or "")
    return fields


def stock(shop, *rows):
    give(shop, "sheet.csv", rows)
    for product_id in product_ids(shop):
        current_report(shop, product_id)


def upload(seller, name, rows, **fields):
    return seller.post("/data", files={"files": (name, write_table("upload.csv", rows).read_bytes())}, data=fields)


def test_an_empty_shop_says_what_to_do_first_in_the_language_last_chosen(seller):
    assert texts(seller.get("/"), ".steps h2")[0] == "List your candidates"
    seller.get("/status?lang=zh")
    assert texts(seller.get("/"), ".steps h2")[0] == "列出候选商品"


@pytest.mark.parametrize("language", ["zh", "en"])
@pytest.mark.slow
def test_every_link_works_and_strangers_text_stays_text_on_every_page(shop, seller, language):
    product_id = "杯/a b?#<i>"
    row = CUP | {"sku": product_id, "name": HOSTILE, "group": HOSTILE, "certificates": HOSTILE, "keyword_th": HOSTILE}
    pages = [upload(seller, "<img src=x>.csv", [row, MAT | {"cost": "<img src=x>"}])]
    notes = note_rows("随行杯", 12, "negative", says=f"漏水{HOSTILE}") + note_rows(HOSTILE, 1, "neutral")
    pages.append(upload(seller, "notes.csv", notes))
    pages.append(seller.post(product_url(product_id, "report-crisis"), data={"text": f"40篇负面笔记{HOSTILE}"}))
    pages.append(seller.post("/schedules", data={"name": "<img src=x>", "days": "daily", "time": "09:07"}))
    pages.append(seller.post("/data/asins", data={"asins": f"</textarea>{HOSTILE}"}))
    pages.append(seller.post(product_url(product_id), data={"cost": HOSTILE, "was_cost": ""}))
    pages += [seller.get(address, params={"q": HOSTILE, "card": HOSTILE}) for address in ("/", "/products/<img src=x>")]
    seller.post("/runs")
    current_report(shop, product_id)

    waiting, seen = {f"/?lang={language}"}, set()
    while waiting:
        seen.add(address := waiting.pop())
        answer = seller.get(address)
        assert answer.status_code == 200, address
        if "content-disposition" not in answer.headers:
            pages.append(answer)
            links = {link.attributes["href"] for link in LexborHTMLParser(answer.text).css("main a, nav a")}
            waiting |= {link for link in links if link.startswith("/")} - seen

    kinds = {"", "products", "notes", "versions", "report-crisis", "crises", "data", "files", "runs", "schedules"}
    assert {page.url.path.split("/")[1] for page in pages} == kinds | {
        "history",
        "results",
        "rates",
        "sourcing",
        "plan",
        "status",
    }
    for page in pages:
        assert not LexborHTMLParser(page.text).css("img, i, [onerror], [style], script:not([src])"), page.url
        assert "script-src 'self'" in page.headers["content-security-policy"]
    assert texts(seller.get(product_url(product_id)), "h1") == [HOSTILE]


@pytest.mark.slow
def test_the_ranking_is_searched_filtered_sorted_and_paged(shop, seller):
    cups = [CUP | {"sku": f"CUP-{n}", "name": f"Steel cup {n}", "cost": 5 + n / 10} for n in range(51)]
    stock(shop, *cups, MAT | {"cost": 500}, {"sku": "BARE", "name": "No figures"})

    def names(**query):
        return texts(seller.get("/", params=query), ".ranking .name")

    assert names(q="FELT  mat") == names(verdict="reject") == ["Felt mat"]
    assert names(sort="margin") == [f"Steel cup {n}" for n in range(50)]
    assert names(sort="margin", page=2) == names(sort="margin", page=9) == ["Steel cup 50", "Felt mat", "No figures"]
    assert "No figures" not in names(card="shopee-th", page=2)
    assert names(q="teapot") == []
    book = openpyxl.load_workbook(io.BytesIO(seller.get("/downloads/reports.xlsx").content))
    assert book["Ranking"].max_row == 1 + 53


def test_variants_share_a_row_until_they_are_unfolded(shop, seller):
    listing = {"父ASIN": "B0PARENT00", "商品标题": "Lamp", "价格($)": 20, "月销量": 100, "评分": 4.5, "评分数": 10}
    stock(shop, *({"ASIN": f"B0VARIANT{n}"} | listing for n in range(3)))
    assert len(texts(seller.get("/"), ".ranking .name")) == 1
    assert len(texts(seller.get("/?variants=1"), ".ranking .name")) == 3


def test_a_changed_cost_gives_a_new_report_and_leaves_later_changes_alone(shop, seller):
    stock(shop, CUP | {"goods": "radio; battery"})
    fields = form(seller.get("/products/CUP-1"), "#figures")
    edit_product(shop, "CUP-1", {"weight_g": "150", "goods": "liquid"})
    answer = seller.post("/products/CUP-1", data=fields | {"cost": "12.5元"})
    sheet = get_product(shop, "CUP-1").sheet
    assert (str(get_report(shop, "CUP-1").cost), sheet.weight_g, sheet.goods) == ("12.5 CNY", 150, ("liquid",))
    assert texts(answer, ".banner.info h2") == ["Since the last version"]
    seller.post("/products/CUP-1", data=form(answer, "#figures") | {"goods": [], "cost": ""})
    sheet = get_product(shop, "CUP-1").sheet
    assert (sheet.goods, sheet.cost) == ((), None)


def test_a_bad_figure_changes_nothing_and_keeps_all_that_was_typed(shop, seller):
    stock(shop, CUP)
    typed = {"cost": ["cheap"], "stock": ["40"], "goods": ["liquid", "cosmetic"]}
    answer = seller.post("/products/CUP-1", data=form(seller.get("/products/CUP-1"), "#figures") | typed)
    assert answer.status_code == 400
    assert "cheap" in texts(answer, "[role=alert]")[0]
    assert form(answer, "#figures").items() >= typed.items()
    assert get_product(shop, "CUP-1").sheet.stock is None
    seller.post("/products/CUP-1", data=form(answer, "#figures") | {"cost": "9"})
    assert get_product(shop, "CUP-1").sheet.stock == 40


def test_a_corrected_label_reaches_the_report(shop, seller):
    give(shop, "notes.csv", note_rows("随行杯", 2, "negative") + note_rows("随行杯", 8, "positive"))
    stock(shop, CUP)
    shown = seller.get("/notes/CUP-1?kind=negative")
    answer = seller.post(shown.url, data={"note": form(shown, ".segments")["note"][0], "label": "positive"})
    assert (len(texts(shown, ".note")), len(texts(answer, ".note"))) == (2, 1)
    assert get_report(shop, "CUP-1").sentiment.negative_ratio == 0.1


def test_an_archived_product_leaves_the_ranking_and_can_be_brought_back(each_database, shop, seller):
    stock(shop, CUP, MAT)
    seller.post("/archive/CUP-1", data={"on": "1"})
    seller.post("/watch/MAT-1", data={"on": "1"})
    assert texts(seller.get("/"), ".ranking .name") == texts(seller.get("/products?list=watched"), ".name")
    assert texts(seller.get("/products?list=archived"), ".name") == ["Steel cup"]
    seller.post("/archive/CUP-1")
    assert browse.shelf_sizes(shop) == {"active": 2, "unreported": 0, "watched": 1, "archived": 0}


def test_the_chart_tells_quiet_hours_from_hours_that_nobody_saw():
    start = datetime(2026, 1, 1, tzinfo=UTC)
    seen = [(0, 1, True), (0, None, False), (4, 1, True), (0, 1, True)]
    hours = [
        Hour(at=start + timedelta(hours=i), negative_notes=n, usual=usual, covered=covered)
        for i, (n, usual, covered) in enumerate(seen)
    ]
    chart = draw_timeline(hours, start + timedelta(hours=3))
    assert (chart.top, chart.bars) == (4, "M50.000,100v-100.00h20.000V100Z")
    assert (chart.uncovered, chart.opened) == ("M25.000,0H50.000V100H25.000Z", "M75.00,0V100")
    assert chart.baseline == "M0.000,75.00h25.000M50.000,75.00h25.000L75.000,75.00h25.000"
    assert draw_timeline(hours[1:2], start) is None


def test_an_upload_shows_bad_rows_and_bad_files_and_keeps_the_rest(each_database, shop, seller):
    sheet = write_table("sheet.csv", [CUP, MAT | {"cost": "ask"}]).read_bytes()
    answer = seller.post("/data", files=[("files", ("sheet.csv", sheet)), ("files", ("photo.png", b"\x89PNG\0"))])
    assert texts(answer, "#imported .tag") == ["Not imported", "Check"]
    assert texts(answer, ".problems b") == ["Row 3"]
    assert texts(seller.get("/files/1"), ".preview td")[:4] == ["CUP-1", "Steel cup", "10 CNY", "100"]
    give(shop, "other.csv", [MAT | {"sku": "MAT-2"}])
    seller.post("/runs", data=form(answer, "#imported"))
    assert [run.total for run in list_runs(shop)] == [2]


def test_a_file_that_matched_nothing_can_be_assigned(shop, seller):
    give(shop, "sheet.csv", [CUP])
    upload(seller, "notes.csv", note_rows("别的", 3, "neutral"))
    address = f"/files/{unmatched_files(shop)[0].id}"
    assert form(seller.post(address, data={"product": "CUP-2"}), ".card")["product"] == ["CUP-2"]
    seller.post(address, data={"product": "CUP-1"})
    assert (unmatched_files(shop), len(product_notes(shop, "CUP-1")[1])) == ([], 3)


def test_pasted_asins_are_all_checked_before_any_is_added_and_their_run_can_be_cancelled(shop, seller):
    pasted = "B0AAAAAAA1，B0AAAAAAA2\nhttps://www.amazon.com/Cup,Steel/dp/B0AAAAAAA3?th=1"
    refused = seller.post("/data/asins", data={"asins": f"{pasted} teapot"})
    assert (refused.status_code, product_ids(shop)) == (400, [])
    assert texts(refused, "textarea")[0].endswith("teapot")
    run = seller.post("/data/asins", data={"asins": pasted})
    assert texts(run, "[data-live] [role=status]") == ["0 of 3 done"]
    cancelled = seller.post(f"{run.url}/cancel")
    assert texts(cancelled, ".tag") == ["Cancelled"]
    assert texts(cancelled, ".banner") == [
        "Cancelled. Products left out of this run: 3. The reports that were made are kept."
    ]


@pytest.mark.parametrize("kind", ["xlsx", "csv"])
def test_the_downloaded_sheet_can_be_uploaded_again_unchanged(shop, seller, kind):
    give(shop, "sheet.csv", [CUP | {"name": "=HYPERLINK(1)"}])
    sheet = seller.get(f"/downloads/candidates.{kind}").content
    edit_product(shop, "CUP-1", {"cost": "99"})
    before = get_product(shop, "CUP-1").sheet
    assert texts(seller.post("/data", files={"files": (f"c.{kind}", sheet)}), "#imported .tag") == ["Imported"]
    assert get_product(shop, "CUP-1").sheet == before


def test_schedules_take_presets_and_never_take_or_show_a_folder(shop, seller, tmp_path):
    add_schedule(shop, "inbox", "7 */6 * * *", path=tmp_path)
    answer = seller.post("/schedules", data={"name": "早", "days": "weekdays", "time": "09:07", "path": str(tmp_path)})
    assert "Weekdays 09:07 (Asia/Shanghai)" in answer.text
    assert tmp_path.name not in answer.text
    assert seller.post("/schedules", data={"name": "x", "days": "daily", "time": "25:00"}).status_code == 400
    seller.post("/schedules/remove", data={"name": "inbox"})
    assert [(s.name, s.cron, s.path) for s in list_schedules(shop)] == [("早", "7 9 * * 1-5", None)]


def test_a_schedule_ticks_in_its_own_zone_and_its_next_tick_is_shown_in_the_shops(shop, seller):
    typed = {"name": "早", "days": "daily", "time": "09:07"}
    assert seller.post("/schedules", data=typed | {"timezone": "Bangkok"}).status_code == 400
    (line,) = texts(seller.post("/schedules", data=typed | {"timezone": "Asia/Bangkok"}), "main li small")
    assert "09:07 (Asia/Bangkok)" in line and line.endswith("10:07 (Asia/Shanghai)")
    assert [f"{schedule.next_at.astimezone(UTC):%H:%M}" for schedule in list_schedules(shop)] == ["02:07"]


def test_errors_are_pages(shop, seller):
    give(shop, "sheet.csv", [CUP])
    statuses = {"/nowhere": 404, "/products/X": 404, "/products/CUP-1?version=3": 404, "/crises/x": 404}
    statuses |= {"/runs/x": 404, "/files/9": 404, "/files/x": 400, "/?page=-1": 400, "/products/%00": 400}
    too_large = {"Content-Type": "multipart/form-data; boundary=x", "Content-Length": str(2**30)}
    answers = [*map(seller.get, statuses), seller.post("/data", content=b"x", headers=too_large)]
    assert [answer.status_code for answer in answers] == [*statuses.values(), 413]
    assert all(texts(answer, "[role=alert]") for answer in answers)


def test_every_figure_is_understood_and_named_in_chinese(shop, seller):
    stock(shop, CUP)
    shown = seller.get("/products/CUP-1?lang=zh")
    typed = {name: "500" for name in form(shown, "#figures") if not name.startswith("was_")}
    typed |= {"size_cm": "20x10x5 cm", "duty_rate": "5%", "goods": "liquid", "price_vn": "199000"}
    typed |= dict.fromkeys(("ad_rate", "return_rate", "affiliate_rate", "voucher_rate"), "5%")
    typed |= {"lead_days": "7", "asin": "B0TEST0001"}
    refused = seller.post("/products/CUP-1", data=form(shown, "#figures") | typed | {"cost": "问一下"})
    assert texts(refused, "[role=alert]")[0].startswith("采购价")
    seller.post("/products/CUP-1", data=form(shown, "#figures") | typed)
    sheet = get_product(shop, "CUP-1").sheet
    assert (str(sheet.cost), str(sheet.price_my), sheet.weight_g, sheet.duty_rate) == ("500 CNY", "500 MYR", 500, 0.05)
    assert all(getattr(sheet, name) for name in typed)


def test_an_upload_for_a_mistyped_product_is_refused_and_stores_nothing(shop, seller):
    stock(shop, CUP)
    answer = upload(seller, "notes.csv", note_rows("电风扇", 3, "neutral"), product="CUP-l")
    assert answer.status_code == 400 and "CUP-l" in texts(answer, "[role=alert]")[0]
    assert [file.name for file in list_files(shop, limit=5)] == ["sheet.csv"]


def test_an_upload_over_the_limit_names_the_limit_and_leads_back_to_the_form(seller):
    too_long = {"Content-Length": str(200 * 2**20)}
    answer = seller.post("/data", files={"files": ("big.csv", b"sku")}, headers=too_long)
    assert answer.status_code == 413 and "100 MB" in texts(answer, "[role=alert]")[0]
    assert texts(answer, 'main a[href="/data"]') == ["Back to the upload"]


def test_two_people_edit_one_product_at_once_by_page_and_by_sheet(each_database, shop, seller):
    stock(shop, CUP)
    shown = form(seller.get("/products/CUP-1"), "#figures")
    (row,) = csv.DictReader(io.StringIO(seller.get("/downloads/candidates.csv").content.decode("utf-8-sig")))
    with ThreadPoolExecutor() as pool:
        by_page = pool.submit(seller.post, "/products/CUP-1", data=shown | {"cost": "36"})
        by_sheet = pool.submit(upload, seller, "mine.csv", [row | {"stock": 77}])
    assert (by_page.result().status_code, texts(by_sheet.result(), "#imported .tag")) == (200, ["Imported"])
    sheet = get_product(shop, "CUP-1").sheet
    assert (str(sheet.cost), sheet.stock) == ("36 CNY", 77)


def test_a_form_that_was_overtaken_shows_both_values_and_saves_at_the_second_try(shop, seller):
    stock(shop, CUP)
    shown = form(seller.get("/products/CUP-1"), "#figures")
    edit_product(shop, "CUP-1", {"cost": "36"})
    refused = seller.post("/products/CUP-1", data=shown | {"cost": "40"})
    assert "36 CNY while you were typing 40 CNY" in texts(refused, "[role=alert]")[0]
    seller.post("/products/CUP-1", data=form(refused, "#figures"))
    assert str(get_product(shop, "CUP-1").sheet.cost) == "40 CNY"


def test_a_product_has_one_rank_whatever_the_filter_or_order(shop, seller):
    stock(shop, CUP, MAT | {"cost": 500})
    assert [texts(seller.get(f"/?{query}"), "td.rank") for query in ("q=felt", "verdict=reject")] == [["2"], ["2"]]


def test_a_refused_upload_gives_all_its_causes_at_once(shop, seller):
    fields = {"product": "CUP-9", "group": "nothing", "currency": "XYZ1", "encoding": "klingon"}
    (causes,) = texts(seller.post("/data", files={"files": ("empty.csv", b"")}, data=fields), "[role=alert]")
    assert all(cause in causes for cause in (*fields.values(), "empty.csv"))
