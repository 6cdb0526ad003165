"""`keys add`, `list` and `revoke`."""

from typing import Annotated

import typer

from xuanpin.cli.app import AsJson, app
from xuanpin.cli.terminal import terminal

commands = typer.Typer(no_args_is_help=True, rich_markup_mode=None)
app.add_typer(
    commands,
    name="keys",
    help="A key for each person or program. 给每个人或程序各发一把密钥。",
    epilog="Example:  xuanpin keys add 小王 --read-only",
)

Name = Annotated[str, typer.Argument(metavar="NAME", help="Whose it is, as the history will say. 持有人的名字。")]


@commands.command(epilog="Example:  xuanpin keys add 小王")
def add(
    name: Name,
    read_only: Annotated[bool, typer.Option("--read-only", help="It can change nothing. 只能查看。")] = False,
    as_json: AsJson = False,
) -> None:
    """Make a key, and show it this once. 新建密钥，只显示这一次。"""
    with terminal() as term:
        from xuanpin.infra.keys import add_key

        new = add_key(term.ctx, name, read_only=read_only)
        if as_json:
            term.json(new)
        else:
            term.tell("keys.made", name=new.name)
            term.out.print(new.key, soft_wrap=True)


@commands.command("list", epilog="Example:  xuanpin keys list")
def list_named(as_json: AsJson = False) -> None:
    """Show the named keys. 查看已发的密钥。"""
    with terminal() as term:
        from xuanpin.infra.keys import list_keys

        keys = list_keys(term.ctx)
        if as_json:
            term.json({"items": keys})
            return
        for key in keys:
            term.say("keys.line", name=key.name, access="read_only" if key.read_only else "full", at=key.created_at)
        if not keys:
            term.say("keys.none")


@commands.command(epilog="Example:  xuanpin keys revoke 小王")
def revoke(name: Name) -> None:
    """End a key and its sign-ins at once. 立即停用一把密钥。"""
    with terminal() as term:
        from xuanpin.infra.keys import revoke_key

        revoke_key(term.ctx, name)
        term.say("web.done.key_revoked")
