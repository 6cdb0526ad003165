"""Help, worded from the catalogues when it is asked for.

`xuanpin keys add` has the entries `about`, `example` and one for each parameter, under `help.keys.add`. A parameter
that several commands share is worded once, under `help`.
"""

import sys
from collections.abc import Callable
from typing import Any, NoReturn, TypeVar

import typer
from typer.core import TyperCommand, TyperGroup

F = TypeVar("F", bound=Callable[..., None])


def _page(ctx: Any, formatter: Any) -> None:
    from xuanpin.cli.terminal import Terminal
    from xuanpin.locales.words import Words

    words, command = Words(Terminal().language, door="help"), ctx.command
    under = ".".join(["help", *ctx.command_path.split()[1:]])
    rows: dict[str, list[tuple[str, str]]] = {"argument": [], "option": []}
    usage = [ctx.command_path, "[OPTIONS]"]
    for one in command.get_params(ctx):
        text = words(own if (own := f"{under}.{one.name}") in words else f"help.{one.name}")
        if one.required or one.default:
            text = words("help.page.required" if one.required else "help.page.default", text=text, default=one.default)
        if one.param_type_name == "argument":
            usage.append(name := one.metavar)
        else:
            name = f"{', '.join(sorted(one.opts, key=len))} {one.metavar or ''}"
        rows[one.param_type_name].append((name, text))
    if names := getattr(command, "commands", ()):
        usage.append("COMMAND ...")
        rows["command"] = [(name, words(f"{under}.{name}.about")) for name in names]

    formatter.write(words(f"{under}.about") + "\n")
    for heading, lines in (("usage", " ".join(usage)), ("example", words(f"{under}.example"))):
        with formatter.section(words(f"help.page.{heading}")):
            formatter.write("".join(f"  {line}\n" for line in lines.splitlines()))
    for heading in filter(rows.get, rows):
        with formatter.section(words(f"help.page.{heading}")):
            formatter.write_dl(rows[heading])


class _Command(TyperCommand):
    format_help = staticmethod(_page)


class _Group(TyperGroup):
    format_help = staticmethod(_page)

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        return super().parse_args(ctx, args or ["--help"])

    def main(self, *args: Any, **options: Any) -> NoReturn:
        options["standalone_mode"] = False  # Or Typer would word a mistake itself.
        try:
            sys.exit(super().main(*args, **options))
        except typer.TyperException as error:
            from xuanpin.cli.terminal import Terminal
            from xuanpin_contracts.base import remark

            command = ctx.command_path if (ctx := getattr(error, "ctx", None)) else "xuanpin"
            Terminal().fail(remark("cli.misused", cause=error.format_message(), command=command))
            sys.exit(error.exit_code)


class Commands(typer.Typer):
    def __init__(self) -> None:
        settings = {"help_option_names": ["-h", "--help"], "max_content_width": 110}
        super().__init__(
            cls=_Group,
            rich_markup_mode=None,
            add_completion=False,
            pretty_exceptions_enable=False,
            context_settings=settings,
        )

    def command(self, name: str | None = None, **options: Any) -> Callable[[F], F]:
        return super().command(name, cls=_Command, **options)
