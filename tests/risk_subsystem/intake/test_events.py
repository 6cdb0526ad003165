from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from xuanpin.locales.words import Words
from xuanpin_contracts.crisis import STOPPING, CrisisEvent, CrisisPolicy
from xuanpin_contracts.errors import BadInput
from xuanpin_contracts.sentiment import SentimentPolicy
from xuanpin_pipelines.sentiment.hazards import find_hazards
from xuanpin_risk.assessment.grading import grade
from xuanpin_risk.intake.sentences import read_event

POLICY = CrisisPolicy()


def read(text):
    return read_event(text, lambda text: ["leak"] if "漏液" in text else [], POLICY)


@pytest.mark.parametrize(
    ("text", "notes", "hours", "influencers"),
    [
        ("近两小时多了127篇负面笔记，很多人说漏液、发热，还有3位万粉博主发了视频", 127, 2, 3),
        ("过去2个小时新增 １２７ 条差评，其中三位是万粉博主", 127, 2, 3),
        ("半天就多了一百二十七篇避雷笔记", 127, 12, None),
        ("半小时内出现一百多条差评", 100, 0.5, None),
        ("一个半小时里冒出上百篇吐槽", 100, 1.5, None),
        ("最近三天，差评涨到了两百条，两个大V也转发了", 200, 72, 2),
        ("今天新增5篇负面笔记，吐槽包装不好看", 5, 24, None),
        ("这周有二三十篇差评", 20, 168, None),
        ("昨晚几十条负面评论，没有万粉博主", 20, 24, 0),
        ("十几篇笔记说不好用", 10, None, None),
        ("24小时1.2万条差评", 12000, 24, None),
        ("一周内有1,200条负面评论", 1200, 168, None),
        ("100-200篇差评", 100, None, None),
        ("负面笔记从5篇涨到80篇", 80, None, None),
        ("负面笔记：45", 45, None, None),
        ("500篇笔记里有40篇是负面的", 40, None, None),
        ("平时每天8篇差评，今天6篇差评", 6, 24, None),
        ("多了300篇好评，还有12篇笔记说漏液", 12, None, None),
        ("50个人投诉漏液", 50, None, None),
        ("X200售价399元，一位50万粉丝的博主发了2篇差评", 2, None, 1),
        ("iPhone 15 差评很多", None, None, None),
        ("型号A380差评不少，卖129元", None, None, None),
        ("3个粉丝过万的博主和2位十万粉博主发了差评", None, None, 5),
        ("4位博主粉丝都过万", None, None, 4),
        ("3位千粉博主发了8篇差评", 8, None, None),
        ("有万粉博主在吐槽", None, None, 1),
        ("127篇差评，其中3篇来自万粉博主", 127, None, 3),
        ("20篇差评说用了三天就坏", 20, None, None),
        ("充电10分钟就发热，今天多了20篇差评", 20, 24, None),
        ("過去兩小時出現127篇負面筆記，3位萬粉博主", 127, 2, 3),
        ("近3日多了35条关于电池的差评", 35, 72, None),
        ("万粉博主3位，负面笔记50篇", 50, None, 3),
        ("一天之内有八十多人发帖吐槽", 80, 24, None),
        ("昨天30篇差评，今天又多了50篇", 80, 48, None),
        ("昨天30篇差评，今天已经80篇了", 80, 24, None),
        ("30篇差评说掉色，另有25篇差评说太小", 55, None, None),
        ("【舆情预警】CUP-1 近2h负面声量 127，环比+340%，KOL 3人", 127, 2, 3),
        ("监控告警：负面笔记数=64，时间窗口=3小时，万粉博主=2", 64, 3, 2),
        ("negative_notes=127 window=2h influencers=3", 127, 2, 3),
        ("Negative mentions: 240 (last 24h), influencers: 2", 240, 24, 2),
        ("每小时新增20篇负面笔记，已经持续5小时", 100, 5, None),
        ("20 negative posts per hour", 20, 1, None),
        ("晚上八点到十点新增了45篇负面", 45, 2, None),
        ("晚上11点到晚上12:30多了45篇负面", 45, 1.5, None),
        ("不到半天，差评已经过百，好几个大V都在转", 100, 12, 2),
        ("5位万粉博主发了视频，其中2位是百万粉大V", None, None, 5),
        ("80+ negative posts in 1.5 hours, none from influencers", 80, 1.5, 0),
        ("比平时多了80篇差评", 80, None, None),
        ("竞品有200篇差评，我们只有3篇", 3, None, None),
        ("同行刷了50篇差评", 50, None, None),
        ("120篇笔记，八成是差评", 96, None, None),
        ("总声量2400，负面占比15%，统计周期24小时", 360, 24, None),
        ("Volume alert: 1,430 mentions, 38% negative, last 24 hours", 543, 24, None),
        ("今天30篇笔记说漏液，差评率28%", 30, 24, None),
        ("监测时段：2026-12-25 08:00-10:00；负面声量：152；环比+340%", 152, 2, None),
        ("14:30-15:00 负面提及 28 条，超过阈值 10", 28, 0.5, None),
        ("35 negative notes between 23:00 and 01:00", 35, 2, None),
        ("昨天65条差评", 65, 24, None),
        ("45 bad reviews yesterday", 45, 24, None),
        ("45 bad reviews since yesterday", 45, 48, None),
        ("一周内共有1,250篇相关笔记，其中负面310篇", 310, 168, None),
        ("三天内就坏了，已经有20篇差评", 20, None, None),
        ("48小时内已有16人发帖", 16, 48, None),
        ("三天内收到投诉19起", 19, 72, None),
        ("这礼拜负面笔记一共四十二篇", 42, 168, None),
        ("过去十二小时，负面内容增长至143条", 143, 12, None),
        ("那篇避雷笔记有3000个赞，500条评论", None, None, None),
        ("Sentiment alert | negative: 97 | neutral: 210 | period: 3h", 97, 3, None),
        ("340 negative mentions/hour", 340, 1, None),
        ("负面笔记20篇/小时", 20, 1, None),
        ("negative notes: 127, window: 2 hours, influencers: 3", 127, 2, 3),
        ("Xiaohongshu shows 60 negative notes over the last 3 hours", 60, 3, None),
        ("12月25日第3篇差评出现了", None, None, None),
        ("127 negative notes in the last two hours, many say it leaks, 3 influencers with 10k+ followers", 127, 2, 3),
        ("In the past 2 hours, one hundred and twenty-seven new negative posts; three are influencers", 127, 2, 3),
        ("We got 1,200 complaints within half a day", 1200, 12, None),
        ("Over a hundred bad reviews in 90 minutes, 3 of them by authors with over 10,000 followers", 100, 1.5, 3),
        ("dozens of negative comments in the last hour", 24, 1, None),
        ("40 one-star reviews today, no influencers", 40, 24, 0),
        ("Negative notes jumped from 5 to 80 in 3h", 80, 3, None),
        ("40 of 500 notes are bad: 40 negative", 40, None, None),
        ("An influencer with 50k followers posted about the $399 X200", None, None, 1),
        ("2 bloggers with 500 followers wrote 4 negative posts", 4, None, None),
        ("Pixel 8 complaints are growing", None, None, None),
        ("20 complaints that it breaks within 2 days", 20, None, None),
        ("After 3 days of use it fails, say 15 negative notes this week", 15, 168, None),
    ],
)
def test_a_sentence_gives_its_figures_and_no_others(text, notes, hours, influencers):
    event = read(text)
    assert (event.negative_notes, event.window_hours, event.influencers) == (notes, hours, influencers)


@pytest.mark.parametrize(
    ("text", "ratio"),
    [
        ("负面占比从22.3%升到28.7%", 0.287),
        ("差评率达到30%", 0.3),
        ("差评率上升了5%", None),
        ("销量跌了40%", None),
        ("The negative share rose from 22.3% to 28.7%", 0.287),
        ("negative ratio is now 30%", 0.3),
        ("the negative ratio rose 5%", None),
        ("now 35% negative", 0.35),
        ("30% of notes are negative", 0.3),
        ("negative_ratio=0.287", 0.287),
        ("负面占比约三成五", 0.35),
        ("负面率百分之二十八", 0.28),
        ("有40%都是差评", 0.4),
        ("其中漏液的差评占60%", None),
        ("我们差评率12%，同行差评率3%", 0.12),
        ("差评率达到30%就下架", None),
    ],
)
def test_a_stated_share_is_read_but_a_rise_is_not(text, ratio):
    assert read(text).negative_ratio == ratio


@pytest.mark.parametrize(
    ("text", "further"),
    [
        ("又多了50篇", True),
        ("差评又增加了35条", True),
        ("another 50 negative notes", True),
        ("50 more bad reviews", True),
        ("今天新增50篇差评", False),
        ("60篇差评说又贵又难用", False),
        ("差评又涨到了177篇", False),
        ("又多了50篇，累计177篇", False),
        ("又多了50篇，一共177篇了", False),
        ("127篇差评，刚才又来了50篇", False),
    ],
)
def test_only_a_count_said_to_be_on_top_of_the_last_is_further(text, further):
    event = read(text)
    assert event.negative_notes and event.further == further


@pytest.mark.parametrize("text", ["有人说漏液", "别家说我们漏液，怎么办", "竞品漏液，我们的也是", "平时就漏液"])
def test_hazards_come_from_the_finder(text):
    assert read(text).hazards == ("leak",)


def test_a_rivals_hazard_is_not_this_products():
    assert read("竞品漏液上了热搜，我们有4篇差评").hazards == ()


@pytest.mark.parametrize(
    ("text", "hazards"),
    [
        ("customers reported burns", ("injury",)),
        ("two buyers suffered second-degree burns", ("injury",)),
        ("a child swallowed the magnet", ("injury",)),
        ("the batteries are swollen", ("fire",)),
        ("it gave me a shock", ("shock",)),
        ("the cord melted", ("overheating",)),
        ("users ended up in the emergency room", ("illness",)),
        ("小红书炸了，都说充电宝炸了", ("fire",)),
        ("小红书炸了，多了80篇避雷帖", ()),
        ("这批货成了烫手山芋", ()),
        ("no burns reported", ()),
        ("complaints about screen burn-in", ()),
        ("the blister pack is hard to open", ()),
        ("sales are on fire", ()),
        ("the post blew up, and we are bleeding money", ()),
        ("a rash of complaints", ()),
        ("I was shocked to see that the price was cut", ()),
    ],
)
def test_a_harm_is_a_hazard_and_a_figure_of_speech_is_not(text, hazards):
    assert read_event(text, lambda words: find_hazards(words, SentimentPolicy()), POLICY).hazards == hazards


@pytest.mark.parametrize("text", ["", " \n", "差" * 2001, "差评率130%", "99999999999篇差评", "\udcff"])
def test_an_impossible_sentence_is_refused(text):
    with pytest.raises(BadInput):
        read(text)


PIECES = [*"近两十百万几半个多零07,.%-k篇条位天粉😀{\n٣²", "127", "1.5", "小时", "差评", "负面占比", "博主"]
PIECES += [" ", " hundred ", " dozen ", " negative notes", " influencers", " followers", " in the last ", " hours"]


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=12).map("".join) | st.text(), min_size=10, max_size=10))
def test_any_text_is_read_or_refused_and_never_crashes(texts):
    for text in texts:
        try:
            assert read(text).text == text.strip()
        except BadInput as error:
            assert Words("zh")(error.remark)


@given(st.integers(1, 9999), st.integers(1, 72), st.integers(1, 99), st.integers(100, 999), st.booleans())
def test_figures_are_not_mixed_up_with_a_model_a_price_or_followers(notes, hours, people, other, chinese):
    event = read(
        f"售价{other}元的K{other}近{hours}小时多了{notes}篇差评，{people}位{other}万粉博主转发"
        if chinese
        else f"The ${other} K{other} got {notes} bad posts in {hours} hours, {people} bloggers with {other}k followers"
    )
    assert (event.negative_notes, event.window_hours, event.influencers) == (notes, hours, people)


@pytest.mark.parametrize(
    ("fields", "severity"),
    [
        ({"negative_notes": 5, "window_hours": 24}, "minor"),
        ({"negative_notes": 60, "window_hours": 24 * 30}, "minor"),
        ({"negative_notes": 15, "window_hours": 0.5}, "serious"),
        ({"negative_notes": 60, "window_hours": 1.5}, "serious"),
        ({"negative_notes": 5, "influencers": 3}, "serious"),
        ({"negative_notes": 60, "influencers": 3}, "critical"),
        ({"negative_notes": 127, "window_hours": 2}, "critical"),
        ({"hazards": ["fire"]}, "critical"),
        ({"kinds": ["recall"]}, "critical"),
        ({"kinds": ["delisting"]}, "critical"),
        ({"kinds": ["unclear"]}, "serious"),
        ({"points": 3}, "serious"),
        ({"points": 6}, "critical"),
        ({"returns": 2, "orders": 4}, "minor"),
        ({"returns": 12, "orders": 400}, "minor"),
        ({"returns": 12, "orders": 80}, "serious"),
        ({"returns": 12}, "serious"),
        ({"returns": 30, "orders": 80}, "critical"),
    ],
)
def test_the_grade_follows_each_kinds_own_measure(fields, severity):
    assert grade(CrisisEvent(**fields), POLICY) == severity


SENTENCES = Path(__file__).with_name("sentences.model-labelled.tsv").read_text(encoding="utf-8").splitlines()


@pytest.mark.parametrize(("outcome", "text"), [line.split("\t") for line in SENTENCES])
def test_an_everyday_sentence_stops_holds_or_carries_on(outcome, text):
    event = read_event(text, lambda words: find_hazards(words, SentimentPolicy()), POLICY)
    minor = grade(event, POLICY) == "minor"
    assert ("stop" if STOPPING.intersection(event.kinds) else "carry_on" if minor else "hold") == outcome


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        ("Shopee通知商品侵权被下架，店铺扣了3分", {"kinds": ("delisting", "penalty"), "points": 3}),
        ("80单里有12单退货，说杯子生锈", {"kinds": ("returns",), "returns": 12, "orders": 80}),
        ("这周卖了200单，退了38单", {"returns": 38, "orders": 200}),
        ("15 of our last 90 orders were returned", {"returns": 15, "orders": 90}),
        ("退货率从3%涨到18%", {"returns": 18, "orders": 100}),
        ("又退了5单", {"returns": 5, "further": True}),
        ("上个月有200条差评，这个月只有3条", {"negative_notes": 3, "window_hours": 720}),
        ("好像有点不对劲", {"kinds": ("unclear",)}),
        ("今天3条差评，有个孩子进了医院", {"kinds": ("unclear", "complaints"), "negative_notes": 3}),
    ],
)
def test_a_sentence_fills_in_the_fields_of_its_kinds(text, fields):
    assert read(text).model_dump(include=set(fields)) == fields


@pytest.mark.parametrize(
    "run", ["有人", "没有人说发烫", "起火、", "no fire, ", "reports ", "3单", "上个月差评，", "1 "]
)
def test_the_longest_sentence_is_read_however_it_repeats_itself(run):
    text = ("没" + run * 2000)[:1999] + "x"
    assert read(text).text == text
