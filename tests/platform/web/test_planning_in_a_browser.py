"""From a name to an ordered plan, in a real browser against a real server."""

import openpyxl
import pytest
from playwright.sync_api import expect
from test_in_a_browser import PATIENCE_MS, browser, follow, press  # noqa: F401

from servers import Server

pytestmark = pytest.mark.slow

NAME = "Felt mat <i>1/2=a"


def test_a_seller_goes_from_a_name_to_an_order_and_takes_each_mistake_back(browser):  # noqa: F811
    page, errors = browser.new_page(), []
    page.set_default_timeout(PATIENCE_MS)
    page.on("pageerror", lambda error: errors.append(error.message))
    units = page.get_by_role("spinbutton", name="Units")

    with Server(lang="en") as server:
        page.goto(server.url)
        page.locator("[name=key]").fill(server.key)
        page.keyboard.press("Enter")
        page.get_by_label("What might you sell?").fill(NAME)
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
        follow(page, f"Pinned {NAME} ×")
        units.fill("60")
        press(page, "Pin")
        press(page, "Mark as ordered")
        expect(page.get_by_role("status")).to_contain_text("Marked as ordered")
        with page.expect_download() as download:
            follow(page, "Download the workbook")
        download.value.save_as("purchase.xlsx")
        press(page, "Cancel this plan")
        expect(page.get_by_role("status")).to_contain_text("cancelled")

    assert list(openpyxl.load_workbook("purchase.xlsx")["张姐"].values)[1][:5] == (NAME, NAME, 60, 12.5, 750)
    assert errors == []
