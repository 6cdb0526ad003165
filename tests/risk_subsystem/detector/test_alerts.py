import random
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from streams import START, burst, day, note, ordinary, steady
from xuanpin_contracts.crisis import CrisisPolicy
from xuanpin_contracts.detection import Counts
from xuanpin_risk.detector.bursts import Detector
from xuanpin_risk.detector.episodes import alerts
from xuanpin_risk.detector.traffic import from_counts, from_notes
from xuanpin_risk.detector.watch import FEWEST_RECENT_NOTES

POLICY = CrisisPolicy()
HOUR = timedelta(hours=1)


def as_a_file(notes):
    times = [note.published_at for note in notes]
    return from_notes(notes, [(min(times), max(times))])


def replayed(notes, coverage=None):
    return alerts(from_notes(notes, coverage) if coverage else as_a_file(notes), POLICY)


def counted(values, interval=HOUR):
    rows = [(START + i * interval, value) for i, value in enumerate(values) if value is not None]
    return alerts(from_counts(Counts(interval, rows)), POLICY)


def changes(raised):
    return [alert.change for alert in raised]


def test_a_burst_opens_early_escalates_and_calms_two_days_after_it_ends():
    opened, escalated, calmed = replayed(ordinary(0, 20) + burst(day(14), 110))
    assert (opened.change, opened.severity) == ("opened", "serious")
    assert day(14) < opened.at < day(14) + HOUR / 2
    assert (escalated.change, escalated.severity) == ("escalated", "critical")
    assert calmed.change == "calmed"
    assert day(16) + HOUR < calmed.at < day(16) + 8 * HOUR
    assert 110 <= calmed.negative_notes <= 113


@pytest.mark.parametrize("a_day", [2, 10, 50, 300])
@pytest.mark.slow
def test_steady_complaints_raise_nothing(a_day):
    assert replayed(steady(0, 30, a_day) + steady(0, 30, 2 * a_day, "positive")) == []


@pytest.mark.parametrize(
    "fields",
    [{"author": "one"}, {"wording": "pasted"}, {"advert": True}, {"off_topic": True}, {"label": "neutral"}],
    ids=str,
)
def test_notes_that_are_not_independent_complaints_raise_nothing(fields):
    assert replayed(ordinary(0, 15) + burst(day(14), 200, **fields)) == []


def test_notes_without_an_author_count_once_each_however_often_they_are_given():
    anonymous = burst(day(14), 6, author=None, wording=None)
    assert replayed(ordinary(0, 15) + anonymous * 20) == []
    assert replayed(ordinary(0, 15) + burst(day(14), author=None, wording=None))[0].change == "opened"


def test_the_order_of_notes_does_not_matter():
    notes = ordinary(0, 20) + burst(day(14))
    assert replayed(random.Random(1).sample(notes, len(notes))) == replayed(notes)


@pytest.mark.parametrize("coverage", [None, [(day(0), day(5)), (day(35), day(40))]], ids=["inferred", "recorded"])
def test_the_end_of_a_gap_is_no_burst(coverage):
    assert replayed(steady(0, 5, 60) + steady(35, 40, 60), coverage) == []


def test_a_gap_does_not_mute_a_burst_right_after_it():
    (opened, *_) = replayed(ordinary(0, 10) + burst(day(40), 30, hours=2), [(day(0), day(10)), (day(40), day(41))])
    assert day(40) < opened.at < day(40) + 2 * HOUR


def test_silence_is_calm_only_while_someone_is_collecting():
    notes = ordinary(0, 14) + burst(day(14))
    assert changes(replayed(notes, [(day(0), day(20))]))[-1] == "calmed"
    assert "calmed" not in changes(replayed(notes, [(day(0), day(15)), (day(19.5), day(20))]))


def test_a_hole_in_a_file_in_the_middle_of_a_crisis_is_not_calm():
    raised = replayed(ordinary(0, 10) + steady(10, 12, 200) + steady(16, 17, 200))
    assert changes(raised).count("opened") == 1
    assert "calmed" not in changes(raised)


def test_the_baseline_does_not_absorb_a_crisis_that_lasts_for_days():
    *_, calmed = raised = replayed(ordinary(0, 30) + steady(10, 20, 40))
    assert changes(raised).count("calmed") == 1
    assert calmed.at > day(21.8)


def test_a_level_that_holds_for_weeks_becomes_the_new_normal():
    raised = replayed(ordinary(0, 10) + steady(10, 60, 40))
    assert changes(raised).count("opened") == 1
    assert raised[-1].change == "calmed"
    assert raised[-1].at > day(26)


def test_a_slow_crisis_is_heard_within_a_day_or_so():
    (opened, *_) = replayed(ordinary(0, 20) + steady(14, 16, 20))
    assert day(14) < opened.at < day(15.2)


@pytest.mark.parametrize(("relapse", "change"), [(15.5, "escalated"), (18, "opened")])
def test_a_relapse_is_announced(relapse, change):
    raised = replayed(ordinary(0, 20) + burst(day(14), 150) + burst(day(relapse), 25))
    assert next(alert.change for alert in raised if day(relapse) < alert.at < day(relapse) + 2 * HOUR) == change


def test_a_far_larger_burst_is_announced_though_the_grade_can_rise_no_further():
    raised = replayed(ordinary(0, 15) + burst(day(14), 110) + burst(day(14.3), 500))
    assert [(alert.change, alert.severity) for alert in raised if alert.at > day(14.3)] == [("escalated", "critical")]


def test_a_product_that_catches_on_is_not_in_crisis():
    talk = burst(day(14), 40, hours=6) + burst(day(14), 300, hours=6, label="positive")
    assert replayed(ordinary(0, 15) + talk) == []


@pytest.mark.parametrize(
    ("before", "during", "opens"), [((1, 24), (35, 350), False), ((6, 4), (70, 115), False), ((2, 11), (70, 130), True)]
)
def test_a_surge_is_a_crisis_only_if_complaints_are_a_large_and_growing_part_of_it(before, during, opens):
    def days(first, last, negative, neutral):
        hours = 24 * (last - first)
        return burst(day(first), negative * (last - first), hours) + burst(
            day(first), neutral * (last - first), hours, "neutral"
        )

    assert bool(replayed(days(0, 15, *before) + days(15, 17, *during))) == opens


def test_a_stray_old_note_does_not_make_a_crisis_of_ordinary_talk():
    talk = burst(day(40), 40, hours=48) + burst(day(40), 220, hours=48, label="positive")
    assert replayed([note("stray", START, "positive"), *talk]) == []


def test_the_backstop_holds_whatever_else_is_said():
    talk = burst(day(14), 130) + burst(day(14), 1000, label="positive")
    (opened,) = replayed(ordinary(0, 15) + talk)
    assert (opened.change, opened.severity) == ("opened", "critical")


def test_with_no_history_only_a_large_and_mostly_negative_burst_opens():
    assert [(alert.change, alert.negative_notes) for alert in replayed(burst(START))] == [("opened", 40)]
    assert replayed(burst(START, 30)) == []
    assert replayed(burst(START) + burst(START, 200, label="positive")) == []


def test_a_crisis_that_opened_with_no_history_calms():
    assert changes(replayed(burst(START) + ordinary(0, 5))) == ["opened", "calmed"]


def mixed(first_day, last_day, negative, others, seed=0):
    return steady(first_day, last_day, negative, seed=seed) + steady(first_day, last_day, others, "positive", seed)


@pytest.mark.parametrize(("negative", "others", "by_day"), [(150, 120, 0.5), (300, 410, 1), (50, 35, 1.5), (18, 6, 3)])
def test_a_crisis_under_way_from_the_first_note_is_heard_by_its_share(negative, others, by_day):
    opened, *_, calmed = replayed(mixed(0, 4, negative, others) + mixed(4, 10, negative / 20, others))
    assert (opened.change, calmed.change) == ("opened", "calmed")
    assert opened.at < day(by_day)
    assert day(5.5) < calmed.at < day(7.5)


def test_the_start_of_a_crisis_is_not_learned_as_the_baseline():
    raised = replayed(mixed(0, 1, 22, 25) + mixed(1, 6, 60, 40))
    assert changes(raised).count("opened") == 1
    assert "calmed" not in changes(raised)


def test_a_relapse_is_heard_after_a_crisis_that_had_no_history():
    raised = replayed(mixed(0, 2, 120, 80) + mixed(2, 7, 5, 30) + mixed(7, 9, 70, 50))
    assert [alert.at > day(7) for alert in raised if alert.change == "opened"] == [False, True]


def test_complaints_alone_need_a_backstops_worth_in_a_day():
    assert replayed(burst(START, 300, hours=72)) == []
    assert changes(replayed(burst(START, 130, hours=20))) == ["opened"]


def test_the_backstop_does_not_wait_for_a_first_days_baseline():
    morning = burst(START, 200, hours=8) + burst(day(1 / 3), 140, hours=2)
    assert changes(replayed(morning + burst(START, 2000, hours=10, label="neutral"))) == ["opened"]


@pytest.mark.parametrize("seed", range(8))
def test_ten_complaints_a_day_are_heard_before_they_are_learned(seed):
    (opened, *_) = replayed(mixed(0, 14, 1, 6, seed) + mixed(14, 19, 10, 6, seed))
    assert day(13) < opened.at < day(18)


@pytest.mark.parametrize("seed", range(8))
def test_a_trickle_after_a_thinly_collected_past_opens_nothing_but_a_crisis_does(seed):
    past = mixed(0, 40, 0.05, 0.2, seed)
    assert replayed(past + mixed(40, 50, 10, 30, seed)) == []
    assert changes(replayed(past + mixed(40, 42, 40, 30, seed)))[0] == "opened"


@pytest.mark.parametrize("seed", range(8))
def test_a_trickle_that_resumes_after_a_short_silence_opens_nothing(seed):
    assert replayed(steady(0, 2, 7, seed=seed) + steady(7, 15, 7, seed=seed)) == []


def test_a_hazard_counts_from_its_third_author():
    def last(authors):
        naming = [note(f"leak {i}", day(15), author=who, hazards=("leak",)) for i, who in enumerate(authors)]
        alert = replayed(ordinary(0, 15) + burst(day(14), 20) + naming)[-1]
        return alert.severity, alert.hazards

    assert last("aab") == ("serious", ())
    assert last("abc") == ("critical", ("leak",))


@pytest.mark.parametrize(("followers", "influencers"), [(None, None), (50, 0), (10_000, 40)])
def test_influencers_are_unknown_without_follower_counts(followers, influencers):
    assert replayed(burst(START, followers=followers))[0].influencers == influencers


def test_notes_dated_only_by_the_day_are_not_a_burst_every_midnight():
    def dated(notes):
        return [
            n.model_copy(update={"published_at": n.published_at.replace(hour=16, minute=0, second=0, microsecond=0)})
            for n in notes
        ]

    assert replayed(dated(steady(0, 20, 60))) == []
    assert changes(replayed(dated(steady(0, 20, 60) + steady(19, 20, 500))))[0] == "opened"


def test_an_evening_peak_is_learned_as_normal():
    evenings = [n for number in range(21) for n in burst(day(number), 60, hours=3)]
    usual = list(Detector(as_a_file(evenings + steady(0, 21, 240))).usual.values())[-24:]
    assert max(usual) > 2 * min(usual)


def test_the_quietest_product_needs_as_many_notes_as_the_watch_looks_for():
    quiet = steady(0, 50, 3, "positive")
    assert replayed(quiet + burst(day(49), FEWEST_RECENT_NOTES - 1, hours=0.01)) == []
    assert changes(replayed(quiet + burst(day(49), FEWEST_RECENT_NOTES, hours=0.01))) == ["opened"]


def test_decades_of_silence_are_not_walked_hour_by_hour():
    assert len(Detector(as_a_file([note("first", day(-10_000)), note("last", START)])).usual) < 2000


@pytest.mark.parametrize("hours", [1 / 12, 1, 24])
def test_a_count_is_known_at_the_end_of_its_interval(hours):
    rows = round(240 / hours)
    (opened,) = counted([0] * rows + [200], hours * HOUR)
    assert (opened.at, opened.started_at, opened.negative_notes) == (day(10) + hours * HOUR, day(10), 200)


def test_a_busy_series_is_not_a_crisis_from_its_first_row():
    assert counted([500] * 100) == []


def test_missing_rows_are_a_gap_in_a_table_that_writes_its_zeros():
    history = [0] * 100 + [100]
    assert changes(counted(history + [0] * 60)) == ["opened", "calmed"]
    assert changes(counted(history + [None] * 59 + [0])) == ["opened"]


def test_missing_rows_are_zeros_in_a_table_that_writes_none():
    assert changes(counted(([1] + [None] * 11) * 10 + [30])) == ["opened"]


@given(st.lists(st.sampled_from([0] * 12 + [1, 2, 15, 200]), min_size=30, max_size=200), st.data())
def test_later_rows_never_change_earlier_alerts(values, data):
    values = [0, *values]
    known = data.draw(st.integers(2, len(values)))
    assert counted(values[:known]) == [alert for alert in counted(values) if alert.at <= START + known * HOUR]
