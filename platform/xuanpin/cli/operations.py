"""`doctor`, `backup`, `restore` and `go-live`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.text import Text

from xuanpin.cli.app import AsJson, app
from xuanpin.cli.terminal import FAILED, Terminal, terminal
from xuanpin.render.text import printable
from xuanpin_contracts.base import Remark, remark

if TYPE_CHECKING:
    from xuanpin.ops.backup_file import Manifest
    from xuanpin.ops.doctor import Finding

_STYLES = {"ok": "green", "off": "dim", "warning": "yellow", "failed": "bold red"}


@app.command()
def doctor(
    send_test: Annotated[bool, typer.Option("--send-test")] = False,
    mend: Annotated[bool, typer.Option("--mend")] = False,
    as_json: AsJson = False,
) -> None:
    with terminal() as term:
        from xuanpin.ops.doctor import examine

        checks = []
        for finding in examine(send_tests=send_test, mend=mend):
            checks.append(finding.model_dump() | {"message": term.words(finding.message)})
            if finding.status == "failed":
                term.status = FAILED
            if not as_json:
                _print_finding(term, finding)
        if as_json:
            term.json({"ok": not term.status, "checks": checks})


@app.command()
def backup(file: Annotated[Path, typer.Argument(metavar="FILE")]) -> None:
    with terminal() as term:
        from xuanpin.ops.backup import back_up_shop

        manifest = back_up_shop(term.settings, file)
        term.say("cli.backed_up", file=file, contents=_contents(manifest))
        term.say("cli.backup_left_out" if manifest.left_out else "cli.backup_has_no_key", names=manifest.left_out)


@app.command()
def restore(
    file: Annotated[Path, typer.Argument(metavar="FILE")],
    replace: Annotated[bool, typer.Option("--replace")] = False,
    live: Annotated[bool, typer.Option("--live")] = False,
) -> None:
    with terminal() as term:
        from xuanpin.ops import restore

        restored = restore.restore(term.settings, file, replace=replace, live=live)
        term.say("cli.restored", contents=_contents(restored.manifest))
        if restored.replaced:
            term.say("cli.replaced_kept", file=restored.replaced)
        if restored.settings_aside:
            term.say("cli.settings_aside", settings_aside=restored.settings_aside)
        if restored.damaged_aside:
            term.say("cli.damaged_aside", damaged_aside=restored.damaged_aside)
        if restored.manifest.left_out:
            term.say("cli.restore_left_out", names=restored.manifest.left_out)
        if not live:
            term.say("standby.notice")


@app.command("go-live")
def go_live() -> None:
    with terminal() as term:
        from xuanpin.ops import going_live

        going_live.go_live(term.ctx)
        term.say("standby.is_live")


def _print_finding(term: Terminal, finding: "Finding") -> None:
    about = " ".join(filter(None, [term.words.name("doctor_check", finding.check), finding.subject]))
    line = printable(f"  {about}: {term.words(finding.message)}")
    term.out.print(
        Text.assemble((term.words.name("doctor_status", finding.status), _STYLES[finding.status]), line), soft_wrap=True
    )


def _contents(manifest: "Manifest") -> Remark:
    products, reports = manifest.tables["xp_products"].rows, manifest.tables["xp_reports"].rows
    return remark("cli.backup_contents", products=products, reports=reports, files=len(manifest.files))
