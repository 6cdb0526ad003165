import logging
import subprocess
import sys

import pytest

from xuanpin.infra.logs import formatter
from xuanpin.infra.settings import load_settings


@pytest.mark.parametrize("log_format", ["text", "json"])
def test_no_secret_reaches_the_log(log_format):
    settings = load_settings(log_format=log_format, database_url="postgresql://me:pass%21word@127.0.0.1/shop")
    try:
        raise ValueError("pass!word refused by https://user:login@chat.example/hook/path-secret?sign=query-secret")
    except ValueError:
        record = logging.LogRecord("any", logging.ERROR, "", 0, "sent %s", ("made-key",), sys.exc_info())
    line = formatter(settings, ["made-key"]).format(record)
    assert "refused by https://chat.example" in line
    assert not any(secret in line for secret in ("pass!word", "login", "path-secret", "query-secret", "made-key"))


def test_a_strangers_text_cannot_add_a_line():
    record = logging.LogRecord("any", logging.WARNING, "", 0, "product failed", (), None)
    record.product_id = "A\nforged\x1b[2J"
    assert formatter(load_settings()).format(record).isprintable()


STARTING = """
import contextlib, warnings
from xuanpin.infra.logs import start_logging
from xuanpin.infra.settings import load_settings
start_logging(load_settings())
with contextlib.suppress(ImportError):
    import urllib3.contrib.socks
warnings.warn("another warning")
"""


@pytest.mark.slow
def test_a_start_logs_warnings_but_none_about_a_proxy_library_that_is_not_needed():
    log = subprocess.run([sys.executable, "-c", STARTING], capture_output=True, check=True).stderr
    assert b"another warning" in log and b"SOCKS" not in log
