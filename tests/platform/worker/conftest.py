from contextlib import closing

import pytest

from xuanpin.infra.context import AppContext


@pytest.fixture
def shop():
    """Its worker looks for work often."""
    with closing(AppContext.open(heartbeat_seconds=0.2)) as shop:
        yield shop
