import logging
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
