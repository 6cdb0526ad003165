"""The manual is true. Run this file to rewrite the page of settings."""

import re
import shlex
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from pydantic_core import to_json
from typer.main import get_command

from xuanpin.cli.commands import app
from xuanpin.infra.settings import Settings

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
SETTINGS_PAGE = ROOT / "docs/settings.md"
RUN_UNTIL_STOPPED = ("serve", "worker")
SECTIONS = {
    "Settings": "General",
    "ProfitPolicy": "[Profit](profit.md)",
    "VerdictPolicy": "[Verdicts](reports.md)",
    "SentimentPolicy": "[Word of mouth](sentiment.md)",
    "CrisisPolicy": "[Crises](crises.md)",
    "LiveSettings": "[Live sources](live-sources.md)",
    "ModelSettings": "[Language models](models.md)",
    "ApiSettings": "[The server](rest.md)",
    "JobSettings": "[Workers, logs and traces](service.md)",
    "AlertSettings": "[Alerts](alerts.md)",
}
INTRODUCTION = """\
# Settings

Each setting is a key of `xuanpin.toml` in the home folder, and a `XUANPIN_*` variable, which wins. In a variable, a
list is written with commas. A table can be given only in the file. A server reads its settings when it starts.

```toml
lang = "en"
markets = ["TH", "MY", "SG"]
target_margin = 0.2
```

The home is `XUANPIN_HOME` or else your data folder: `%LOCALAPPDATA%\\xuanpin`, `~/Library/Application Support/xuanpin`
or `~/.local/share/xuanpin`. `xuanpin doctor` shows it.
"""


def settings_page():
    def owner(name):
        return next(
            kind.__name__ for kind in reversed(Settings.__mro__) if name in vars(kind).get("__annotations__", {})
        )

    def default(field):
        return (
            "" if field.is_required() or field.default in (None, (), {}, "") else f"`{to_json(field.default).decode()}`"
        )

    rows = {section: [] for section in SECTIONS}
    for name, field in Settings.model_fields.items():
        rows[owner(name)].append(f"| `{name}` | {default(field)} | {field.description} |\n")
    tables = (
        f"\n## {title}\n\n| Setting | Default | Meaning |\n|---|---|---|\n{''.join(rows[name])}"
        for name, title in SECTIONS.items()
    )
    return INTRODUCTION + "".join(tables)


def commands_on(page):
    blocks = re.findall(r"^```.*?\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)
    lines = (line.removeprefix("$ ") for block in blocks for line in block.replace("\\\n", " ").splitlines())
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("xuanpin ")]


def test_the_page_of_settings_is_up_to_date():
    assert SETTINGS_PAGE.read_text(encoding="utf-8") == settings_page()


def test_every_button_that_the_guide_names_is_on_the_pages():
    catalogue = (ROOT / "platform/xuanpin/locales/zh.toml").read_text(encoding="utf-8")
    buttons = re.findall(r"点“(.+?)”", (ROOT / "docs/guide.zh.md").read_text(encoding="utf-8"))
    assert buttons
    assert [button for button in buttons if f'= "{button}' not in catalogue] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    def exists(link):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        if not anchor or not target.exists():
            return target.exists()
        headings = re.findall(r"^#+ \[?([^]\n]*)", target.read_text(encoding="utf-8"), re.MULTILINE)
        return anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]

    prose = re.sub(r"`[^`]*`", "", page.read_text(encoding="utf-8"))
    assert [link for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose) if not exists(link)] == []


@pytest.mark.parametrize("page", [page for page in PAGES if commands_on(page)], ids=lambda page: page.name)
@pytest.mark.slow
def test_the_commands_on_a_page_run_in_order(page, request, monkeypatch):
    from receivers import WeCom
    from shops import CUP, MAT, cli, note_rows, write_table

    channel = WeCom()
    request.addfinalizer(channel.close)
    monkeypatch.setenv("XUANPIN_WECOM_URL", channel.settings["wecom_url"])
    notes = note_rows("随行杯", 40, "positive")
    start = datetime.now(UTC) - timedelta(days=3)
    write_table("my-folder/candidates.csv", [CUP, MAT])
    write_table("my-folder/notes.csv", notes)
    write_table("last-year.csv", notes)
    write_table("counts.csv", [{"timestamp": start + timedelta(hours=hour), "value": 1} for hour in range(48)])
    assert cli("report", "my-folder").exit_code == 0
    for command in commands_on(page):
        if command[0] in RUN_UNTIL_STOPPED:
            get_command(app).commands[command[0]].make_context(command[0], command[1:])
        else:
            result = cli(*command)
            assert result.exit_code == 0, (command, result.output)


if __name__ == "__main__":
    SETTINGS_PAGE.write_text(settings_page(), encoding="utf-8")
