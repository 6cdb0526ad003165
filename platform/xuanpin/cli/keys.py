"""`keys add`, `list` and `revoke`."""

from typing import Annotated

import typer

from xuanpin.cli.app import AsJson, app
from xuanpin.cli.help import Commands
from xuanpin.cli.terminal import terminal

commands = Commands()
app.add_typer(commands, name="keys")

Name = Annotated[str, typer.Argument(metavar="NAME")]


@commands.command()
def add(name: Name, read_only: Annotated[bool, typer.Option("--read-only")] = False, as_json: AsJson = False) -> None:
    with terminal() as term:
        from xuanpin.infra.keys import add_key

        new = add_key(term.ctx, name, read_only=read_only)
        if as_json:
            term.json(new)
        else:
            term.tell("keys.made", name=new.name)
            term.out.print(new.key, soft_wrap=True)


@commands.command("list")
def list_named(as_json: AsJson = False) -> None:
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


@commands.command()
def revoke(name: Name) -> None:
    with terminal() as term:
        from xuanpin.infra.keys import revoke_key

        revoke_key(term.ctx, name)
        term.say("web.done.key_revoked")
