from datetime import date, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from xuanpin.locales.words import Words
from xuanpin_contracts.demand import WORLD
from xuanpin_contracts.errors import BadInput, TooLarge
from xuanpin_pipelines.files.options import ReadOptions
from xuanpin_pipelines.files.readers.google_trends import read_serpapi, read_trends_sheet

WEEKS = [date(2024, 1, 7) + timedelta(weeks=week) for week in range(4)]
MONTHS = [date(2023, 11, 1), date(2023, 12, 1), date(2024, 1, 1), date(2024, 2, 1)]


def read(text, name="趋势.csv"):
    return read_trends_sheet(name, [line.split(",") for line in text.split("|")], ReadOptions())


def points(series):
    return [(point.at, point.value) for point in series.points]


@pytest.mark.parametrize(
    ("header", "country"),
    [
        ("Week,fan: (Thailand)", "TH"),
        ("周,fan: (越南)", "VN"),
        ("週,fan：(馬來西亞)", "MY"),
        ("สัปดาห์,fan: (ไทย)", "TH"),
        ("Semaine,fan\u00a0: (Singapour)", "SG"),
        ("Woche,fan: (PH)", "PH"),
        ("Week,fan: (Hong Kong)", "HK"),
        ("Week,fan: (Worldwide)", None),
    ],
)
def test_the_country_is_read_in_any_interface_language(header, country):
    reading = read(f"Category: All categories||{header}|2024-01-07,<1|2024-01-14,|2024-01-21,80")
    (series,) = reading.records
    assert (series.term, series.country, reading.problems) == ("fan", country, ())
    assert points(series) == list(zip(WEEKS, [0.5, None, 80], strict=False))


def test_the_explore_layout_has_its_country_and_its_unfinished_month_in_the_file_name():
    text = "Time,fan,kipas|2024-01-01,10,1|2024-02-01,20,2"
    fan, kipas = read(text, "time_series_MY-10_20240101-0000_20240210-0930 (1).csv").records
    assert (fan.country, kipas.term, [point.partial for point in fan.points]) == ("MY", "kipas", [False, True])
    assert not read(text, "time_series_MY_20240101-0000_20240315-0930.csv").records[0].points[-1].partial
    renamed = read(text)
    assert renamed.records[0].country is None and "file name" in Words("en")(renamed.problems[0].message)


@pytest.mark.parametrize(
    ("days", "spell"),
    [
        *[(WEEKS, spelling) for spelling in ("%Y/%m/%d", "%m/%d/%Y", "%d/%m/%Y", "%d.%m.%y", "%d-%b-%y")],
        *[(WEEKS, spelling) for spelling in ("%Y-%m-%d 00:00:00", "%Y-%m-%d - 2024-12-31", "%d/%m/2567")],
        *[(MONTHS, spelling) for spelling in ("%Y-%m", "%b-%y", "%m/%Y", "%d/%m/%Y", "%m/%d/%Y", "%B %Y")],
    ],
)
def test_dates_rewritten_by_a_spreadsheet_keep_their_meaning(days, spell):
    text = "Week,fan: (Thailand)|" + "|".join(f"{day.strftime(spell)},7" for day in days)
    assert points(read(text).records[0]) == [(day, 7) for day in days]


@pytest.mark.parametrize("cell", ["2024年1月7日", "45298"])
def test_chinese_dates_and_excel_day_numbers_are_read(cell):
    assert points(read(f"周,fan: (泰国)|{cell},7").records[0]) == [(WEEKS[0], 7)]


def test_dates_that_could_be_days_or_months_are_refused():
    with pytest.raises(BadInput, match="which is the month"):
        read("x,fan: (Thailand)|1/1/2024,5|1/2/2024,6|1/3/2024,7")


def test_hours_without_a_zone_are_in_the_users():
    series = read("Time,fan: (Thailand)|2024-01-07T13,5|2024-01-07T14,6").records[0]
    assert series.points[0].at == datetime.fromisoformat("2024-01-07T13:00+08:00")


@pytest.mark.parametrize(
    "text",
    [
        "My research,by Li|||Week,fan: (Thailand)||2024-01-07,40||2024-01-14,100",
        "Dates,Values|Week,fan: (Thailand)|2024-01-07,40|2024-01-14,100",
        "Week,fan: (Thailand)|2024-01-14,100|2024-01-07,40",
        "fan: (Thailand),Week|40,2024-01-07|100,2024-01-14",
        ",Week,fan: (Thailand),|0,2024-01-07,40,|1,2024-01-14,100,",
        "Week,fan: (Thailand),备注|2024-01-07,40,low|2024-01-14,100,",
        "Week,fan: (Thailand)|2024-01-07,4.0E+01|2024-01-14, 100.00 |Total,140",
        "Week,fan: (Thailand)|2024-01-07,40|Week,fan: (Thailand)|2024-01-07,40|2024-01-14,100",
        "date,fan,isPartial|2024-01-07,40,False|2024-01-14,100,True",
        "Time,fan|-,-|2024-01-07,40|2024-01-14,100",
        "Time,2024-02-01 10:00|Week,fan: (Thailand)|2024-01-07,40|2024-01-14,100",
        "Semana,fan|2024-01-07,40|2024-01-14,100",
    ],
)
def test_an_edited_timeline_gives_the_same_series(text):
    (series,) = read(text).records
    assert (series.term, points(series)) == ("fan", [(WEEKS[0], 40), (WEEKS[1], 100)])


def test_bad_rows_are_named_and_the_rest_go_in():
    reading = read("Week,fan: (Thailand)|2024-01-07,40|2024-01-14,250|2024-02-31,9|2024-01-07,41|2024-01-21,4,5")
    assert points(reading.records[0]) == [(WEEKS[0], 40), (WEEKS[1], None)]
    assert sorted(problem.row for problem in reading.problems) == [3, 4, 5, 6]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("类别：所有类别|fan: (2024/1/1 - 2024/6/1, 泰国)||TOP|neck fan,100", "related queries"),
        ("query,search interest,increase percent|neck fan,100,20%", "related queries"),
        ("Week,fan: (Thailand)", "no data"),
        ("Week,fan: (Selangor)|2024-01-07,|2024-01-14,", "no data"),
        ("Week,fan: (Thailand)|2024-01-07,4|Week,kipas: (Malaysia)|2024-01-14,9", "several downloads"),
        ("Region,a: (2024),b: (2024)|Johor,70%,30%|Perak,<1%,99%", "shares"),
    ],
)
def test_a_trends_file_that_cannot_be_used_says_why(text, cause):
    with pytest.raises(BadInput, match=cause):
        read(text)


@pytest.mark.parametrize(
    "text",
    [
        "date,sales|2024-01-07,40|2024-01-14,62",
        "Month,sales|2024-01,100|2024-02,620",
        "time,text,likes|2024-01-07,好用,100|2024-01-14,一般,3",
        "sku,成本：（元）|A1,22|A2,100",
        "sku,stock|40001,100|40002,30",
        "sku,name|TOP,crop top",
        "",
    ],
)
def test_other_tables_are_left_to_other_readers(text):
    assert read(text) is None


def test_a_timeline_past_the_limit_is_refused():
    with pytest.raises(TooLarge):
        read("Week,fan: (Thailand)" + "|2024-01-07,4" * 20_001)


@pytest.mark.parametrize(
    "text",
    [
        "Category: All categories||Region,fan: (1/1/24 - 6/1/24)|Selangor,100|Perlis,",
        "Names,Values|fan: (2024),Wilayah|100,Selangor|,Perlis|100,Total|```",
        "Region,fan|Selangor,100|Perlis,",
    ],
)
def test_a_region_without_a_value_is_unknown(text):
    records = read(text).records
    assert [(r.term, r.region, r.value) for r in records] == [("fan", "Selangor", 100), ("fan", "Perlis", None)]


def test_a_region_file_is_placed_by_its_name_or_by_listing_countries():
    assert read("Region,fan|Johor,9", "by_region_MY_20240101-0000_20240601-0000.csv").records[0].country == "MY"
    assert read("国家/地区,fan: (2024)|泰国,100|越南,60").records[0].country == WORLD


CELLS = [
    "",
    "Week",
    "Time",
    "Region",
    "a: (Thailand)",
    "2024-01-07",
    "1/2/2024",
    "2024-01-07T05",
    "100",
    "<1",
    "²",
    "x",
]


@given(st.lists(st.lists(st.sampled_from(CELLS), max_size=4), max_size=6), st.sampled_from(["a.csv", "geoMap.csv"]))
def test_any_sheet_is_read_passed_over_or_refused(rows, name):
    try:
        reading = read_trends_sheet(name, rows, ReadOptions())
    except BadInput:
        return
    assert reading is None or reading.records


def test_serpapi_points_come_from_timestamps_and_keep_below_one():
    timeline = [
        {
            "date": "ignored",
            "timestamp": "1704585600",
            "values": [{"query": "fan", "value": "<1", "extracted_value": 0}],
        },
        {"timestamp": "1705190400", "partial_data": True, "values": [{"query": "fan", "extracted_value": 9}]},
    ]
    reply = {"search_parameters": {"geo": "TH"}, "interest_over_time": {"timeline_data": timeline}}
    (series,) = read_serpapi(reply, ReadOptions()).records
    assert (series.country, points(series)) == ("TH", [(WEEKS[0], 0.5), (WEEKS[1], 9)])
    assert series.points[1].partial


@pytest.mark.parametrize(
    ("rest", "cause"),
    [
        ({"error": "no results"}, "no data"),
        ({"related_queries": {}}, "related queries"),
        ({"interest_over_time": {"timeline_data": [{"timestamp": "soon"}]}}, "damaged"),
    ],
)
def test_a_serpapi_reply_without_a_series_says_why(rest, cause):
    with pytest.raises(BadInput, match=cause):
        read_serpapi({"search_parameters": {"engine": "google_trends"}} | rest, ReadOptions())
    assert read_serpapi({"search_parameters": {"engine": "google"}}, ReadOptions()) is None
