"""Takes the manual's pictures from a served demo shop. Needs Chromium and a Chinese font."""

import base64
import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import httpx
from PIL import Image
from playwright.sync_api import sync_playwright

HERE = Path(__file__).parent
XUANPIN = [sys.executable, "-m", "xuanpin"]
RIVALS = [("459", "1.2k"), ("499", "830"), ("429", "2.1k"), ("520", "640"), ("479", "950")]
WORDS = {
    "zh": ("帆布托特包", "义乌张姐", "① 填个名字，抄竞品和报价", "② 看结论", "③ 按预算排采购", "④ 导入账单，该补就补"),
    "en": (
        "Canvas tote",
        "Zhang",
        "1. A name, rivals and a quote",
        "2. The verdict",
        "3. What to buy",
        "4. The reorder",
    ),
}
WAY = """<body style="margin:0;padding:16px;background:#fff;display:grid;grid-template-columns:1fr 1fr;gap:16px 20px">
<style>b{display:block;font:700 22px sans-serif;margin-bottom:8px}
img{width:100%;display:block;box-sizing:border-box;border:1px solid #ccd;border-radius:8px}</style>"""


def save(page, name, height=None):
    """A palette makes the file much smaller."""
    path = HERE / f"{name}.png"
    page.screenshot(path=path, full_page=True)
    with Image.open(path) as whole:
        picture = whole.convert("RGB").crop((0, 0, whole.width, min(height or whole.height, whole.height)))
    picture.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=2, dither=Image.Dither.NONE).save(path, optimize=True)


def add_a_product(page, name, supplier):
    def send(fields):
        for field, text in fields.items():
            page.fill(f"[name={field}]", text)
        with page.expect_navigation():
            page.press(f"[name={field}]", "Enter")

    page.goto("/")
    send({"name": name})
    page.fill("[name=weight_g]", "150g")
    with page.expect_navigation():
        page.click("#figures button.primary")
    page.goto(f"/sourcing/{name}")
    for row, (price, sold) in enumerate(RIVALS):
        page.locator("[name=price]").nth(row).fill(price)
        page.locator("[name=sold]").nth(row).fill(sold)
    with page.expect_navigation():
        page.click("#rivals button.primary")
    send({"cost": "50个起12块5 200个起11", "supplier": supplier, "lead_days": "5"})


def take(page, language):
    name, supplier, *captions = WORDS[language]
    add_a_product(page, name, supplier)
    page.goto("/")
    crisis = page.locator("a[href^='/crises/']").first.get_attribute("href")
    steps = {"sourcing": f"/sourcing/{name}", "report": f"/products/{name}", "plan": "/plan?budget=5000"}
    steps |= {"results": "/results"}
    if language == "zh":
        for picture, address in (steps | {"ranking": "/", "crisis": crisis}).items():
            page.goto(address)
            save(page, f"{picture}-zh", 760)

    panels = []
    for caption, address in zip(captions, steps.values(), strict=True):
        page.goto(address)
        shot = base64.b64encode(page.screenshot(clip={"x": 0, "y": 56, "width": 1100, "height": 570})).decode()
        panels.append(f'<div><b>{caption}</b><img src="data:image/png;base64,{shot}"></div>')
    page.set_viewport_size({"width": 1500, "height": 600})
    page.goto("about:blank")
    page.set_content(WAY + "".join(panels))
    save(page, f"way-{language}")


def main(language):
    with tempfile.TemporaryDirectory() as folder, socket.socket() as free, sync_playwright() as playwright:
        free.bind(("127.0.0.1", 0))
        port, key = free.getsockname()[1], secrets.token_hex(16)
        free.close()
        settings = {"HOME": f"{folder}/home", "LANG": language, "API_KEY": key, "OFFLINE": "1", "LOG_LEVEL": "warning"}
        env = {name: value for name, value in os.environ.items() if not name.startswith("XUANPIN_")}
        env |= {f"XUANPIN_{name}": value for name, value in settings.items()}
        subprocess.run([*XUANPIN, "demo", folder], env=env, check=True, capture_output=True)
        server = subprocess.Popen([*XUANPIN, "serve", "--port", str(port)], env=env)
        try:
            address = f"http://127.0.0.1:{port}"
            with httpx.Client(transport=httpx.HTTPTransport(retries=8), timeout=60) as client:
                client.get(f"{address}/healthz")
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(base_url=address, locale=language, viewport={"width": 1100, "height": 760})
            page.set_default_timeout(120_000)
            page.goto("/sign-in")
            page.fill("[name=key]", key)
            with page.expect_navigation():
                page.keyboard.press("Enter")
            take(page, language)
        finally:
            server.terminate()
            server.wait()


if __name__ == "__main__":
    for language in sys.argv[1:] or WORDS:
        main(language)
