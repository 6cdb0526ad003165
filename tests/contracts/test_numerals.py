import pytest

from xuanpin_contracts.numerals import hours_since_midnight, is_exact, number

EXACT = {"十": 10, "十二": 12, "一百零五": 105, "一百二十七": 127, "两万三千": 23_000, "三点五": 3.5, "1.2万": 12_000}
VAGUE = {"三百五": 350, "两三百": 200, "一万二": 12_000, "二三十": 20}


@pytest.mark.parametrize(("written", "value"), (EXACT | VAGUE).items())
def test_a_numeral_has_its_least_value(written, value):
    assert (number(written), is_exact(written)) == (value, written in EXACT)


@pytest.mark.parametrize(
    ("part", "hour", "hours"),
    [
        ("晚上", 12, 24),
        ("晚上", 8, 20),
        ("夜里", 1, 25),
        ("凌晨", 12, 0),
        ("中午", 1, 13),
        ("pm", 12, 12),
        (None, 7, 7),
    ],
)
def test_the_part_of_the_day_settles_the_hour(part, hour, hours):
    assert hours_since_midnight(hour, part) == hours
