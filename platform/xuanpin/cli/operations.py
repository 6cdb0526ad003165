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


@app.command(epilog="Example:  xuanpin doctor --send-test")
def doctor(
    send_test: Annotated[
        bool, typer.Option("--send-test", help="Send a message on each alert channel. 向每个提醒渠道发测试消息。")
    ] = False,
    mend: Annotated[bool, typer.Option("--mend", help="Make damaged reports again. 重新生成损坏的报告。")] = False,
    as_json: AsJson = False,
) -> None:
    """Check the set-up. Nothing is fetched. 检查安装和设置，不联网取数。"""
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


@app.command(epilog="Example:  xuanpin backup shop-2026-03-01.zip")
def backup(file: Annotated[Path, typer.Argument(metavar="FILE", help="A new file. 要写入的新文件。")]) -> None:
    """Save all stored data, cards and settings, without keys. The server may be running. 备份全部数据，不用停服务。"""
    with terminal() as term:
        from xuanpin.ops.backup import back_up_shop

        manifest = back_up_shop(term.settings, file)
        term.say("cli.backed_up", file=file, contents=_contents(manifest))
        term.say("cli.backup_left_out" if manifest.left_out else "cli.backup_has_no_key", names=manifest.left_out)


@app.command(epilog="Example:  XUANPIN_DATABASE_URL=postgresql://db/xuanpin xuanpin restore shop-2026-03-01.zip")
def restore(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Made by xuanpin backup. 备份文件。")],
    replace: Annotated[
        bool, typer.Option("--replace", help="Replace this shop's data, keeping a copy. 覆盖现有数据，先留副本。")
    ] = False,
    live: Annotated[bool, typer.Option("--live", help="Also do what go-live does. 恢复后直接正式使用。")] = False,
) -> None:
    """Put a backup into this shop, on SQLite or PostgreSQL. 从备份恢复，也可用来迁移数据库。"""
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


@app.command("go-live", epilog="Example:  xuanpin go-live")
def go_live() -> None:
    """Let a restored copy send alerts and run schedules. 让恢复的副本正式使用：开始提醒和定时任务。"""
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
