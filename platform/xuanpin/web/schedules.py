"""Schedules, in a seller's words rather than cron's. A page never names a folder of the server."""

import re

from starlette.responses import Response

from xuanpin.locales.words import Words
from xuanpin.runs.schedules import add_schedule, list_schedules, remove_schedule
from xuanpin.web.routing import Pages
from xuanpin.web.visit import Visit, redirect, url
from xuanpin_contracts.errors import BadInput

DAYS = {"weekdays": "* * 1-5", "daily": "* * *", "mondays": "* * 1", "monthly": "1 * *"}

pages = Pages()


@pages.get("/schedules")
def schedules_page(visit: Visit) -> Response:
    listed = [(schedule, _in_words(schedule.cron, visit.words)) for schedule in list_schedules(visit.ctx)]
    return visit.show("schedules", schedules=listed, presets=DAYS)


@pages.post("/schedules", back=schedules_page)
def add(visit: Visit) -> Response:
    cron = visit.typed("cron") or _cron(visit.typed("days"), visit.typed("time"))
    add_schedule(visit.ctx, visit.typed("name"), cron, visit.typed("timezone"))
    return redirect(url("/schedules", done="scheduled"))


@pages.post("/schedules/remove")
def remove(visit: Visit) -> Response:
    remove_schedule(visit.ctx, visit.typed("name"))
    return redirect(url("/schedules", done="unscheduled"))


def _cron(days: str, time: str) -> str:
    clock = re.fullmatch("([01]?[0-9]|2[0-3])[:：]([0-5][0-9])", time)
    if days not in DAYS or not clock:
        raise BadInput("web.error.choose_time")
    return f"{int(clock[2])} {int(clock[1])} {DAYS[days]}"


def _in_words(cron: str, words: Words) -> str:
    minute, hour, days = cron.split(" ", 2)
    preset = next((name for name, fields in DAYS.items() if fields == days), None)
    if preset and minute.isdecimal() and hour.isdecimal():
        return f"{words.name('web.days', preset)} {int(hour):02}:{int(minute):02}"
    return cron
