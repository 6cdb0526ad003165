"""Waiting for a blocking call without being held by it. AutoGen's own timeouts do not interrupt one."""

import asyncio
from collections.abc import Callable

from xuanpin_contracts.deadline import Deadline, Result, in_daemon_thread


async def within(deadline: Deadline, call: Callable[[], Result]) -> Result:
    deadline.check()
    try:
        return await asyncio.wait_for(asyncio.wrap_future(in_daemon_thread(call)), deadline.remaining())
    except TimeoutError:
        raise deadline.error() from None
