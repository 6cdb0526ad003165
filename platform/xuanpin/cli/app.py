"""The application, and the options that several commands share."""

from typing import Annotated

import typer

from xuanpin import __version__
from xuanpin.cli.help import Commands

app = Commands()

AsJson = Annotated[bool, typer.Option("--json")]
Encoding = Annotated[str | None, typer.Option(metavar="NAME")]
Currency = Annotated[str | None, typer.Option(metavar="CODE")]
Columns = Annotated[list[str] | None, typer.Option("--column", metavar="HEADER=FIELD")]
ProductId = Annotated[str, typer.Argument(metavar="ID")]


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(__version__)
        raise typer.Exit


@app.callback()
def root(version: Annotated[bool, typer.Option("--version", callback=_print_version, is_eager=True)] = False) -> None:
    """Makes `--version` an option of the application."""
