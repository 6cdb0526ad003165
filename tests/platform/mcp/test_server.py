"""The real command, through the SDK's own client."""

import asyncio
import json
import os
import sys

import pytest
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client

from shops import CUP, MAT, cli_json, give, give_rivals
from xuanpin.crises.service import report_crisis
from xuanpin.reports.service import get_report
from xuanpin.reports.update import current_report

pytestmark = pytest.mark.slow


def ask(calls, *flags):
    """The tools on offer, and each call's answer: its JSON or, for an error, its text."""

    async def talk():
        command = ["-m", "xuanpin", "mcp", *flags]
        server = StdioServerParameters(command=sys.executable, args=command, env=os.environ | {"XUANPIN_LANG": "en"})
        async with stdio_client(server, sys.__stderr__) as streams, ClientSession(*streams) as session:
            await session.initialize()
            tools = {tool.name: tool.annotations.readOnlyHint for tool in (await session.list_tools()).tools}
            answers = [await session.call_tool(*call) for call in calls]
        return tools, [a.content[0].text if a.isError else json.loads(a.content[0].text) for a in answers]

    return asyncio.run(talk())


@pytest.fixture
def shop(shop):
    give(shop, "sheet.csv", [CUP, MAT])
    give_rivals(shop, "CUP-1")
    report_crisis(shop, "MAT-1", negative_notes=40)
    for product_id in ("CUP-1", "MAT-1"):
        current_report(shop, product_id)
    return shop


def test_an_assistant_reads_everything_and_changes_nothing(shop):
    dear = {"product_id": "MAT-1", "figures": {"cost": 200}}
    tools, (ranking, report, tried, results, plan, missing, edited) = ask(
        [
            ("ranking", {"verdict": "watch"}),
            ("report", {"product_id": "CUP-1"}),
            ("what_if", dear),
            ("results", {}),
            ("plan", {"request": {"budget": 4000}}),
            ("report", {"product_id": "NOPE"}),
            ("edit", dear),
        ]
    )
    assert tools == dict.fromkeys(["ranking", "report", "what_if", "results", "plan"], True)
    assert [(row["rank"], row["product_id"]) for row in ranking["items"]] == [(2, "MAT-1")]
    assert report["verdict"] == "test" and "margin" in report["reasons"][0]["text"].lower()
    assert (tried["verdict"], results["items"]) == ("reject", [])
    assert [item["product_id"] for item in plan["items"]] == ["CUP-1"]
    assert "there is no product NOPE" in missing and "Unknown tool" in edited
    assert (get_report(shop, "MAT-1").verdict, get_report(shop, "MAT-1").outdated) == ("watch", False)


def test_it_edits_only_when_told_that_it_may_and_is_named_in_the_history(shop):
    tools, (edited,) = ask([("edit", {"product_id": "CUP-1", "figures": {"cost": "200"}})], "--write")
    assert (tools["edit"], edited["verdict"]) == (False, "reject")
    assert cli_json("history", "CUP-1")["items"][0]["by"] == "mcp"
