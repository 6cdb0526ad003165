import json
import subprocess
import sys
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from servers import Server
from shops import give, note_rows
from xuanpin.crises.service import report_crisis
from xuanpin.reports.update import current_report
from xuanpin.runs.service import start_run

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


def test_the_examples_fit_their_schemas(client):
    document = client.get("/openapi.json").json()
    bodies = [
        body
        for path in document["paths"].values()
        for operation in path.values()
        for part in (operation.get("requestBody", {}), *operation["responses"].values())
        for body in part.get("content", {}).values()
    ]
    schemas = [*document["components"]["schemas"].values(), *(body["schema"] for body in bodies if "schema" in body)]
    examples = [(body["schema"], body["example"]) for body in bodies if "example" in body]
    examples += [(schema, example) for schema in schemas for example in schema.get("examples", [])]
    assert len(examples) > 10
    for schema, example in examples:
        Draft202012Validator(schema | {"components": document["components"]}).validate(example)


@pytest.mark.slow
def test_generated_requests_meet_no_server_error_and_no_reply_breaks_the_schema(shop, reported):
    give(shop, "notes.csv", note_rows("随行杯", 40, "negative", prefix="n"))
    crisis = report_crisis(shop, "CUP-1", negative_notes=80).crisis
    current_report(shop, "CUP-1")
    real = {"product_id": "CUP-1", "crisis_id": crisis.id, "run_id": start_run(shop).id, "note_id": "n-1"}
    # Most requests name things that exist, or nearly every answer would be 404.
    Path("schemathesis.toml").write_text(
        "".join(f'[dictionaries.{name}]\nvalues = ["{value}"]\n' for name, value in real.items())
        + "[parameters]\n"
        + "".join(f'"path.{name}" = {{ dictionary = "{name}", probability = 0.8 }}\n' for name in real)
    )
    with Server() as server:
        Path("openapi.json").write_bytes(server.call("GET", "/openapi.json").content)
        command = [sys.executable, "-m", "schemathesis.cli", "run", "openapi.json", "--url", server.url, "--no-color"]
        options = ["--header", f"Authorization: Bearer {server.key}", "--checks", CHECKS, "--request-timeout=120"]
        effort = ["--seed=1", "--max-examples=12", "--phases=examples,fuzzing", "--suppress-health-check=all"]
        result = subprocess.run([*command, *options, *effort], capture_output=True, encoding="utf-8", check=False)
    assert result.returncode == 0, result.stdout + result.stderr
    operations = sum(map(len, json.loads(Path("openapi.json").read_bytes())["paths"].values()))
    assert f"Tested: {operations}" in result.stdout, result.stdout
