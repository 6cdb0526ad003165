import json
from datetime import UTC, datetime, timedelta
from uuid import uuid4

import pytest

from streams import burst, day, ordinary
from xuanpin.crises.detection import detect, timeline
from xuanpin.crises.pushes import push_notes
from xuanpin.crises.service import list_crises, open_crisis, report_crisis, resolve, withdraw
from xuanpin.evidence.browse import list_files
from xuanpin.evidence.ingest import Delivery, Owner, ingest
from xuanpin.evidence.past import read_history
from xuanpin.infra.context import AppContext
from xuanpin.reports.edits import correct_label, remove_file, undo
from xuanpin.reports.update import current_report
from xuanpin_contracts.evidence import Note, Reading
from xuanpin_contracts.product import Candidate

CUP = Owner(product="CUP")
SHIFT = datetime.now(UTC) - day(30)
"""Day 30 of a made-up stream is now."""


@pytest.fixture
def shop():
    shop = AppContext.open()
    cup = Candidate(product_id="CUP", sku="CUP", group="cups")
    ingest(shop, Reading(kind="candidates", format="test", records=(cup,)), Delivery("sheet", "sheet", "1"))
    yield shop
    shop.close()


def deliver(shop, notes, *, owner=CUP, says="", polled=None):
    records = tuple(
        Note(
            id=note.id,
            text=f"{says} {hash(note.id)}",
            author=note.author,
            label=note.label,
            published_at=note.published_at + SHIFT,
        )
        for note in notes
    )
    name = uuid4().hex
    covers = polled and (day(polled[0]) + SHIFT, day(polled[1]) + SHIFT)
    ingest(
        shop, Reading(kind="notes", format="test", records=records), Delivery(name, name, name, owner, covers=covers)
    )
    detect(shop, ["CUP"])


def history(until):
    return burst(day(10), 60, hours=(until - 10) * 24, label="positive")


def heard(shop):
    crisis = open_crisis(shop, "CUP")
    return crisis and [event.negative_notes for event in crisis.events]


def test_a_burst_opens_one_crisis_however_often_it_is_imported(shop):
    for _ in range(2):
        deliver(shop, history(30) + burst(day(29.9)))
    (event,) = open_crisis(shop, "CUP").events
    assert (event.source, event.negative_notes, event.started_at) == ("detected", 60, day(29.9) + SHIFT)
    detect(shop, ["CUP", "UNKNOWN"])
    assert heard(shop) == [60]


def test_a_burst_that_arrives_in_pieces_and_out_of_order_is_heard_after_a_restart(shop):
    notes = burst(day(29.9), 18)
    deliver(shop, history(30) + notes[9:])
    assert heard(shop) is None
    shop.close()
    restarted = AppContext.open()
    deliver(restarted, notes[:9])
    restarted.close()
    assert heard(shop) == [18]


@pytest.mark.parametrize("when", [-170, 20, 27.5])
def test_an_old_export_that_ends_in_a_burst_opens_nothing(shop, when):
    deliver(shop, ordinary(when - 10, when) + burst(day(when)))
    assert heard(shop) is None


def test_notes_about_its_kind_open_nothing(shop):
    deliver(shop, history(30) + burst(day(29.9)), owner=Owner(group="cups"))
    assert heard(shop) is None


def test_a_hazard_is_heard_when_a_third_author_names_it(shop):
    deliver(shop, history(30) + burst(day(29)))
    fires = burst(day(29.9), 3)
    deliver(shop, fires[:2], says="充电的时候起火了")
    assert open_crisis(shop, "CUP").events[-1].hazards == ()
    deliver(shop, fires[2:], says="充电的时候起火了")
    assert open_crisis(shop, "CUP").events[-1].hazards == ("fire",)


@pytest.mark.parametrize(
    ("days", "opens"),
    [([25, 27, 29], True), ([24, 25, 26], False), ([20, 27, 29], False), ([11, 13, 15, 17, 25, 27, 29], False)],
)
def test_without_a_burst_a_hazard_must_be_recent_and_unusual(shop, days, opens):
    deliver(shop, [note for at in days for note in burst(day(at), 1)], says="充电的时候起火了")
    assert heard(shop) == ([3] if opens else None)


def test_a_resolved_episode_does_not_reopen_from_its_notes_or_their_tail(shop):
    notes = burst(day(29.8), 95, hours=3)
    deliver(shop, history(30) + notes[:60])
    deliver(shop, notes[60:88])
    resolve(shop, "CUP")
    report_crisis(shop, "CUP", negative_notes=5)
    resolve(shop, "CUP")
    deliver(shop, notes)
    assert heard(shop) is None


def test_a_relapse_reopens_a_resolved_episode(shop):
    deliver(shop, history(30) + burst(day(28.5)))
    resolve(shop, "CUP")
    deliver(shop, burst(day(29.9), 25))
    assert heard(shop) == [85]


def test_a_crisis_calms_after_two_covered_days_and_not_by_silence(shop):
    deliver(shop, history(26) + burst(day(26)))
    detect(shop, ["CUP"], now=day(26.1) + SHIFT)
    detect(shop, ["CUP"])
    deliver(shop, [], polled=(26, 27.9))
    assert heard(shop) == [60]
    deliver(shop, burst(day(29), 1, label="positive"), polled=(27.9, 30))
    assert list_crises(shop).items[0].status == "calmed"
    detect(shop, ["CUP"])
    assert heard(shop) is None


@pytest.mark.parametrize(("earlier", "baseline"), [(2, None), (30, 0)])
def test_a_handful_of_notes_gives_no_share_from_before_the_crisis(shop, earlier, baseline):
    deliver(shop, burst(day(27), earlier, hours=12, label="positive") + burst(day(29), 70, hours=20))
    assert current_report(shop, "CUP").reassessment.baseline_ratio == baseline


def test_a_reported_crisis_does_not_calm(shop):
    report_crisis(shop, "CUP", negative_notes=5, started_at=day(20) + SHIFT)
    deliver(shop, history(30))
    assert heard(shop) == [5]


def test_the_timeline_shows_notes_against_the_baseline_and_marks_uncovered_hours(shop):
    deliver(shop, history(29) + burst(day(29)))
    hours = timeline(shop, open_crisis(shop, "CUP"))
    assert timedelta(hours=71) < hours[-1].at - hours[0].at < timedelta(hours=74)
    assert sum(hour.negative_notes for hour in hours) == 60
    assert hours[0].usual == pytest.approx(1 / 24)
    assert (hours[0].covered, hours[-1].covered) == (True, False)


def test_what_was_found_keeps_step_with_the_notes(shop):
    notes = burst(day(29.8), 95, hours=3)
    deliver(shop, history(30) + notes[:60])
    deliver(shop, notes[60:70])
    assert heard(shop) == [70]


def test_a_crisis_that_the_notes_no_longer_support_is_withdrawn_and_returns_when_they_do(shop):
    fires = burst(day(29), 12, hours=0.01)
    deliver(shop, history(30) + fires)
    assert current_report(shop, "CUP").reassessment.negative_notes == 12
    without = correct_label(shop, "CUP", fires[0].id, "neutral")
    assert (without.reassessment, without.kind, list_crises(shop).items[0].status) == (None, "selection", "withdrawn")
    assert correct_label(shop, "CUP", fires[0].id, "negative").reassessment.negative_notes == 12


@pytest.mark.parametrize("says", ["", "充电的时候起火了"])
def test_a_closed_crisis_goes_with_the_file_that_raised_it_and_comes_back_with_it(each_database, shop, says):
    deliver(shop, history(30))
    deliver(shop, burst(day(29), 3 if says else 40), says=says)
    resolved = resolve(shop, "CUP")
    other, raised_it = sorted(file.id for file in list_files(shop) if file.kind == "notes")
    remove_file(shop, other)
    assert list_crises(shop).items == [resolved]
    remove_file(shop, raised_it)
    assert [(crisis.status, crisis.cost) for crisis in list_crises(shop).items] == [("withdrawn", None)]
    undo(shop, read_history(shop)[0].id)
    assert list_crises(shop).items == [resolved]


def test_a_closed_crisis_that_the_seller_reported_too_outlasts_its_notes(shop):
    deliver(shop, history(30) + burst(day(29), 40))
    report_crisis(shop, "CUP", negative_notes=40)
    resolved = resolve(shop, "CUP")
    remove_file(shop, list_files(shop)[0].id)
    assert list_crises(shop).items == [resolved]


def test_a_stop_that_the_notes_called_for_does_not_lapse_with_time(shop):
    deliver(shop, burst(day(29), 3), says="充电的时候起火了")
    found = open_crisis(shop, "CUP").events
    detect(shop, ["CUP"], now=day(400) + SHIFT)
    assert found and open_crisis(shop, "CUP").events == found


@pytest.mark.parametrize(
    ("told", "close", "says", "reopens"),
    [
        (50, resolve, "", False),
        (5, resolve, "", True),
        (50, resolve, "充电的时候起火了", True),
        (50, withdraw, "", True),
    ],
)
def test_the_notes_behind_a_closed_report_reopen_it_only_if_they_are_news(shop, told, close, says, reopens):
    report_crisis(shop, "CUP", negative_notes=told, window_hours=2)
    close(shop, "CUP")
    deliver(shop, history(29.9))
    deliver(shop, burst(day(29.9), 50), says=says)
    assert bool(heard(shop)) == reopens


@pytest.mark.slow
def test_notes_pushed_one_at_a_time_give_the_same_crisis_as_a_file(shop):
    twin = Candidate(product_id="TWIN", sku="TWIN")
    ingest(shop, Reading(kind="candidates", format="test", records=(twin,)), Delivery("twin", "twin", "2"))
    notes = burst(day(22), 20, hours=180, label="positive") + burst(day(29.7), 20, hours=5)
    deliver(shop, notes)
    for note in notes[::2] + notes[1::2]:
        pushed = {"id": f"p{note.id}", "text": f"pushed {hash(note.id)}", "author": note.author, "label": note.label}
        push_notes(shop, "TWIN", json.dumps([pushed | {"published_at": (note.published_at + SHIFT).isoformat()}]))
    assert heard(shop) == [20] and open_crisis(shop, "TWIN").events == open_crisis(shop, "CUP").events


def test_a_hazard_that_returns_after_it_was_resolved_stops_sales_again(shop):
    deliver(shop, burst(day(28.5), 8), says="充电的时候起火了")
    resolve(shop, "CUP")
    deliver(shop, burst(day(29.9), 3), says="充电的时候起火了")
    assert heard(shop) == [3]
