"""The application with all its commands."""

# ruff: noqa: F401, I001
# Each module adds its commands, and `--help` lists them as they are added.
from xuanpin.cli import demo, report, files, products, sourcing, plan, results, profit, crisis
from xuanpin.cli import replay, serve, schedule, alerts, keys, operations
from xuanpin.cli.app import app as app
