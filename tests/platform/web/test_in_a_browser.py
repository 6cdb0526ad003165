"""A seller's first day, in a real browser against a real server."""

import os
import shutil

import openpyxl
import pytest
from playwright.sync_api import expect, sync_playwright

from servers import Server
from shops import CUP, MAT, give, note_rows, rivals, write_table
from xuanpin.evidence.browse import list_files
from xuanpin.reports.update import current_report

pytestmark = pytest.mark.slow

PATIENCE_MS = 120_000
NO_CALLS_HOME = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
DROP_A_FILE = """([name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    document.querySelector(".drop").dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


@pytest.fixture
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu", *NO_CALLS_HOME])


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).click()


def test_a_seller_goes_from_files_to_a_resolved_crisis_with_no_error_and_no_outside_request(browser):
    sheet = write_table("sheet.csv", [CUP | {"sku": "杯/a b%41", "stock": 100, "goods": "general"}, MAT])
    notes = write_table("notes.csv", note_rows("随行杯", 36, "positive") + note_rows("随行杯", 4, "negative"))
    page, errors, requested = browser.new_page(), [], []
    page.set_default_timeout(PATIENCE_MS)
    page.on("console", lambda message: errors.append(message.text) if message.type == "error" else None)
    page.on("pageerror", lambda error: errors.append(error.message))
    page.on("request", lambda request: requested.append(request.url))

    with Server() as server:
        page.goto(server.url)
        page.get_by_label("密钥").fill(server.key)
        press(page, "登录")
        follow(page, "English")
        follow(page, "Upload files or paste ASINs")
        page.wait_for_load_state()
        page.set_input_files("[name=files]", sheet)
        page.evaluate(DROP_A_FILE, [notes.name, notes.read_text(encoding="utf-8")])
        press(page, "Upload")
        expect(page.locator("#imported .tag")).to_have_text(["Imported", "Imported"])
        press(page, "Analyse these (2)")
        expect(page.get_by_role("status")).to_have_text("2 of 2 done")

        follow(page, "See the ranking")
        follow(page, "Steel cup")
        expect(page.locator(".lead .tag")).to_have_text("Check first")
        page.get_by_label("Cost", exact=True).fill("200")
        press(page, "Save and recalculate")
        expect(page.locator(".lead .tag")).to_have_text("Reject")

        follow(page, "Report a crisis")
        page.get_by_label("What happened").fill("近两小时多了127篇负面笔记，很多人说起火")
        press(page, "Read the sentence")
        expect(page.get_by_label("Negative notes")).to_have_value("127")
        expect(page.get_by_label("fire or explosion")).to_be_checked()
        press(page, "Report and reassess")
        expect(page.locator(".shifts dd").first).to_have_text("Reject → Stop selling")
        expect(page.locator(".conversation")).to_contain_text("Profit calculator")

        # The rest is done on a phone, without JavaScript.
        state = page.context.storage_state()
        phone = browser.new_page(storage_state=state, java_script_enabled=False, viewport={"width": 375, "height": 700})
        phone.set_default_timeout(PATIENCE_MS)
        phone.goto(server.url)
        phone.locator(".alarm").click()
        follow(phone, "Resolve")
        expect(phone.locator("form.card")).to_contain_text("This lifts the stop")
        press(phone, "Resolve")
        expect(phone.locator(".crisis-head")).to_contain_text("Resolved")
        expect(phone.locator("[data-live]")).to_have_count(0)
        follow(phone, "Latest report")
        expect(phone.locator(".kicker")).to_have_text("Crisis over")

    assert errors == []
    assert [url for url in requested if not url.startswith(f"{server.url}/")] == []


def test_a_form_survives_signing_in_again_and_the_key_that_it_makes_only_reads(browser):
    page = browser.new_page()
    page.set_default_timeout(PATIENCE_MS)
    with Server(lang="en") as server:
        page.goto(f"{server.url}/status/keys")
        page.get_by_label("Key").fill(server.key)
        press(page, "Sign in")
        page.get_by_label("Whose").fill("Ann")
        page.get_by_label("Access").select_option("read_only")
        page.context.clear_cookies()
        press(page, "Make the key")
        page.get_by_label("Key").fill(server.key)
        press(page, "Sign in and send")
        anns = page.locator("#new-key").input_value()

        press(page, "Sign out")
        page.goto(f"{server.url}/status/alerts")
        page.get_by_label("Key").fill(anns)
        press(page, "Sign in")
        page.get_by_label("Webhook address").fill("not an address")
        press(page, "Save and send a test")
        expect(page.get_by_role("alert")).to_contain_text("can only read")
        page.get_by_label("Key").fill(server.key)
        press(page, "Sign in and send")
        expect(page.get_by_role("alert")).to_contain_text("not the webhook address")
        expect(page.get_by_label("Webhook address")).to_have_value("not an address")


def test_a_seller_goes_from_a_name_to_an_order_and_takes_each_mistake_back(browser):
    name = "Felt mat <i>1/2=a"
    page, errors = browser.new_page(), []
    page.set_default_timeout(PATIENCE_MS)
    page.on("pageerror", lambda error: errors.append(error.message))
    units = page.get_by_role("spinbutton", name="Units")

    with Server(lang="en") as server:
        page.goto(server.url)
        page.locator("[name=key]").fill(server.key)
        page.keyboard.press("Enter")
        page.get_by_label("What might you sell?").fill(name)
        press(page, "Add a product")
        expect(page.get_by_role("link", name="Shopee Thailand")).to_have_attribute(
            "href", "https://shopee.co.th/search?keyword=Felt%20mat%20%3Ci%3E1%2F2%3Da"
        )
        page.locator("#figures [name=weight_g]").fill("150g")
        page.keyboard.press("Enter")
        expect(page.get_by_role("status")).to_be_visible()

        follow(page, "Quotes and rivals")
        for number in range(1, 6):
            page.get_by_label(f"Shelf price {number}").fill(str(440 + 10 * number))
            page.get_by_label(f"Sold {number}").fill("2.4k")
        press(page, "Save the rivals")
        expect(page.get_by_role("status")).to_be_visible()
        page.get_by_label("The price, as the supplier wrote it").fill("面议")
        page.get_by_label("Supplier", exact=True).fill("张姐")
        press(page, "Save the quote")
        expect(page.get_by_role("alert")).to_contain_text("面议")
        expect(page.get_by_label("Shelf price 5")).to_have_value("490")
        page.get_by_label("The price, as the supplier wrote it").fill("50个起12块5 200个起11")
        press(page, "Save the quote")

        follow(page, "Purchase plan →")
        page.get_by_label("Budget", exact=True).fill("5000")
        press(page, "Make the plan")
        follow(page, "Strike")
        expect(page.get_by_text("You struck it.")).to_be_visible()
        follow(page, "Restore")
        units.fill("900")
        press(page, "Pin")
        expect(page.get_by_role("alert")).to_contain_text("over the budget")
        follow(page, f"Pinned {name} ×")
        units.fill("60")
        press(page, "Pin")
        press(page, "Mark as ordered")
        expect(page.get_by_role("status")).to_contain_text("Marked as ordered")
        with page.expect_download() as download:
            follow(page, "Download the workbook")
        download.value.save_as("purchase.xlsx")
        press(page, "Cancel this plan")
        expect(page.get_by_role("status")).to_contain_text("cancelled")

    assert list(openpyxl.load_workbook("purchase.xlsx")["张姐"].values)[1][:5] == (name, name, 60, 12.5, 750)
    assert errors == []


def test_on_a_phone_a_file_is_moved_removed_and_brought_back(shop, browser):
    give(shop, "sheet.csv", [CUP, MAT])
    current_report(shop, "CUP-1")
    give(shop, "offers.csv", rivals(), product="CUP-1")
    page = browser.new_page(viewport={"width": 360, "height": 740})
    page.set_default_timeout(PATIENCE_MS)

    def off_screen():
        return page.locator("nav a, .dropdown[open] a, main button").evaluate_all(
            "all => all.filter(one => { const box = one.getBoundingClientRect();"
            " return box.left < 0 || box.right > 360 }).map(one => one.textContent)"
        )

    with Server() as server:
        page.goto(f"{server.url}/sign-in?lang=en")
        page.locator("[name=key]").fill(server.key)
        page.keyboard.press("Enter")
        page.locator(".dropdown summary").click()
        assert off_screen() == []
        page.goto(f"{server.url}/files")
        follow(page, "offers.csv")
        page.wait_for_load_state()
        page.locator("[name=product]").fill("felt")
        expect(page.locator("#products option")).to_have_text(["Felt mat"])
        page.locator("[name=product]").fill("Felt mat")
        press(page, "Move")
        expect(page.locator("header .aside")).to_contain_text("Belongs to MAT-1")
        press(page, "Remove this file")
        expect(page.locator(".history .name").first).to_have_text("Removed offers.csv")
        page.get_by_role("button", name="Undo").first.click()
        expect(page.get_by_role("status")).to_have_text("Undone.")
        assert [file.owners for file in list_files(shop)] == [("MAT-1",), ()]
        page.goto(f"{server.url}/history/MAT-1")
        assert off_screen() == []
