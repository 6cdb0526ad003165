"""The command line. A command imports its services when it runs, so that the others start quickly."""

# ruff: noqa: F401, I001
# Each module adds its commands, and `--help` lists them in this order.
from xuanpin.infra import interpreter
from xuanpin.cli import demo, report, files, products, sourcing, plan, results, profit, crisis
from xuanpin.cli import replay, serve, schedule, alerts, keys, operations
from xuanpin.cli.app import app


def main() -> None:
    interpreter.tune()
    with interpreter.prompt_exit():
        app(prog_name="xuanpin")
