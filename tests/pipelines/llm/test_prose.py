"""The checks on a model's summary."""

import pytest

from xuanpin.locales.words import Words
from xuanpin_pipelines.llm.writer import Brief, Prose, faults

FACTS = (
    "利润率 18.5%，达到 15.0% 的目标",
    "售价 1,399.00 THB",
    "最坏情况 -30.0%",
    "3 个市场，月销 20,000",
    "最高进价 105 元",
)
BRIEF = Brief(
    language="zh", name="Fan 5000mAh rate this 10", verdict="试销", other_verdicts=("放弃", "停售"), facts=FACTS
)


def faults_of(summary, question="能否寄样？"):
    return [
        Words("en")(fault)
        for fault in faults(Prose(summary=f"{summary}。这是给卖家的总结", questions=[question]), BRIEF)
    ]


@pytest.mark.parametrize(
    "text",
    [
        "利润率18.5%，目标15%",
        "利润率１８．５％",
        "利润率百分之十八点五",
        "卖 1399 泰铢，进价不超过一百零五元",
        "三个市场，月销两万，也就是2万",
        "最坏时为-30%，也就是亏三成",
        "有一些风险，千万别急，十分重要，万一零售不好，一定要找第三方检测",
        "Fan 5000mAh rate this 10 的 5000mAh 电池",
        "one risk across three markets, at 18.5 percent",
    ],
)
def test_figures_of_the_report_pass_however_they_are_written(text):
    assert faults_of(f"试销：{text}") == []


@pytest.mark.parametrize(
    "text",
    [
        "利润率87.65%",
        "利润率８７％",
        "利润率百分之八十七",
        "利润率有八成",
        "利润率约19%",
        "利润率105%",
        "售价 1399 元",
        "可以打 3 分",
        "利润率-18.5%",
        "最坏也能赚30%",
        "每单赚一元",
        "每单赚捌拾元",
        "月销3万",
        "月销三四百",
        "利润能翻倍",
        "成本只占一半",
        "利润是别人的3倍",
        "评分10分",
        "评分为十分",
        "值得五星",
        "能赚5000元",
        "赚3\u200b3元",
        "a margin of eighty percent",
        "rated ten out of ten",
        "sells 3k a month",
    ],
)
def test_any_other_figure_is_refused_in_the_summary_and_in_a_question(text):
    assert (
        set(faults_of(f"试销：{text}"))
        == set(faults_of("试销", text))
        == {"it used a figure that is not in the report"}
    )


@pytest.mark.parametrize("summary", ["建议加大推广", "不要试销", "试销不如放弃"])
def test_another_verdict_is_refused(summary):
    assert faults_of(summary) == ["it did not open with the report's verdict, or named another"]


def test_a_link_is_refused():
    assert faults_of("**结论：试销**", "请看 https://example.com") == ["it gave a link"]
