from datetime import date

import pytest

from xuanpin_contracts.evidence import TrendPoint, TrendSeries
from xuanpin_pipelines.trends.judge import holes, judge_series


def monthly(values):
    points = (TrendPoint(at=date(2022 + n // 12, n % 12 + 1, 1), value=value) for n, value in enumerate(values))
    return TrendSeries(term="sandals", points=tuple(points))


@pytest.mark.parametrize("start", [0, 8, 20, 30])
def test_a_hole_of_zeros_is_missing_data_and_neither_a_rise_nor_a_fall(start):
    series = monthly([0 if start <= n < start + 6 else 90 + n % 5 for n in range(36)])
    trend = judge_series(series)
    assert len(holes(series)) == 6
    assert trend.direction in ("flat", "unknown") and not trend.seasonal and not trend.fad
    assert trend.mean_90d is None or trend.mean_90d > 89


def test_interest_that_grows_out_of_nothing_is_a_rise():
    series = monthly([0] * 14 + [2, 5, 9, 15, 24, 35, 50, 66, 82, 100])
    assert (holes(series), judge_series(series).direction) == ([], "rising")


def test_zeros_that_come_back_each_year_are_the_off_season():
    series = monthly([0, 0, 0, 0, 30, 70, 100, 80, 30, 0, 0, 0] * 3)
    assert (holes(series), judge_series(series).seasonal, judge_series(series).peak_month) == ([], True, 7)


def test_one_past_spike_is_a_fad_and_no_season():
    trend = judge_series(
        monthly([20, 20, 21, 20, 21, 23, 24, 22, 20, 20, 21, 20, 20, 21, 20, 20, 22, 60, 100, 45, 21, 20, 20, 20])
    )
    assert (trend.seasonal, trend.fad) == (False, True)


def test_a_peak_that_comes_back_is_a_season():
    trend = judge_series(monthly([20] * 5 + [45, 70, 35] + [20] * 9 + [60, 100, 45] + [20] * 4))
    assert (trend.seasonal, trend.fad) == (True, False)
