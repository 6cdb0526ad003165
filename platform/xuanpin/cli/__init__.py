"""The command line. A command imports its services when it runs, so that the others start quickly."""

import sys

from xuanpin.infra import interpreter


def main() -> None:
    interpreter.tune()
    with interpreter.prompt_exit():
        if sys.argv[1:] == ["--version"]:
            from xuanpin.cli.app import app
        else:
            from xuanpin.cli.commands import app
        app(prog_name="xuanpin")
