import pytest
from hypothesis import given
from hypothesis import strategies as st

from xuanpin_contracts.evidence import Note
from xuanpin_contracts.sentiment import SentimentPolicy
from xuanpin_pipelines.sentiment.hazards import find_hazards
from xuanpin_pipelines.sentiment.labelling import label_notes

POLICY = SentimentPolicy()


def in_a_note(text, policy=POLICY):
    return set(label_notes([Note(id="1", text=text)], policy)[0].hazards)


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("没多久就发烫", "overheating"),
        ("充电容易发烫，不敢用了", "overheating"),
        ("才用一周就鼓包了", "fire"),
        ("充電的時候冒煙了", "fire"),
        ("用完第二天脸上起了一片红疹", "reaction"),
        ("我用了过敏，正常吗", "reaction"),
        ("喝完拉肚子拉了一晚上", "illness"),
        ("拆开发现已经发霉了", "spoilage"),
        ("味道特别刺鼻", "odour"),
        ("不到三天就漏水了", "leak"),
        ("外壳漏电，太吓人了", "shock"),
        ("边缘把孩子的手划破了", "injury"),
        ("充电宝放在包里突然爆了", "fire"),
        ("充着电插头都化了", "overheating"),
        ("孩子把零件吞下去了", "injury"),
    ],
)
@pytest.mark.slow
def test_a_hazard_that_someone_met_is_found(text, kind):
    assert kind in in_a_note(text)
    assert kind in find_hazards(text, POLICY)


@pytest.mark.parametrize(
    "text",
    [
        "不发热，很好用",
        "用了一个月没有过敏",
        "没有出现漏液、发热的情况",
        "这个会漏水吗",
        "会不会过敏啊",
        "怕过敏，还没敢用",
        "暖手宝发热很快，很暖和",
        "之前脸上老过敏，换了这个再也没犯过",
        "可以缓解泛红和刺痛",
        "过敏肌也能用",
        "好看到爆炸",
        "防漏水设计很贴心",
        "很好用 #过敏[话题]#",
        "太难用了，客服也不理人",
        "这条充电宝的笔记突然爆了",
        "巧克力外壳都化了",
        "怕孩子把零件吞了",
    ],
)
def test_denials_questions_fears_cures_and_wanted_heat_are_no_hazards(text):
    assert in_a_note(text) == set()
    assert find_hazards(text, POLICY) == {}


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("เสียบชาร์จไว้แล้วไฟลุก ควันเต็มห้องเลย", "fire"),
        ("ทาไปสองวันผื่นขึ้นทั้งแขน", "reaction"),
        ("Mới cắm điện đã bị giật điện, sợ quá", "shock"),
        ("Con tôi ăn xong bị tiêu chảy", "illness"),
        ("Baru guna sekali terus meletup", "fire"),
        ("Botolnya bocor, tas jadi basah semua", "leak"),
        ("The blade came loose and cut my thumb, I needed stitches", "injury"),
    ],
)
def test_harm_is_heard_in_the_markets_languages(text, kind):
    assert kind in in_a_note(text)


@pytest.mark.parametrize(
    "text",
    [
        "这个配色也太炸裂了",
        "看到最后一张笑炸了",
        "光看这个价格就看得我胃疼",
        "凌晨睡不着，起来逛逛",
        "这个博主真的有毒哈哈哈",
        "好担心它会爆炸",
        "ใช้มาสองเดือนไม่แพ้เลย",
        "อยากได้รถสักคัน",
        "Chơi Free Fire rất mượt",
        "Cái này có bị rò điện không ạ",
        "Sampai dengan aman, tidak ada yang bocor",
        "My son is allergic to peanuts so these are perfect",
    ],
)
def test_slang_jokes_and_fears_are_no_harm_in_any_language(text):
    assert in_a_note(text) == set()


@pytest.mark.parametrize(
    ("sentence", "kinds"),
    [
        ("很多人说漏液、发热", {"leak", "overheating"}),
        ("今天多了八十篇差评，不少人说漏液、发热，有两位是大博主", {"leak", "overheating"}),
        ("没有人说漏液，但是有人说起火", {"fire"}),
        ("差评不少，都说颜色难看、物流慢", set()),
        ("一小时内出现40篇差评笔记", set()),
        ("差评爆炸式增长，暂无安全问题", set()),
        ("这事让我很头疼，差评太多", set()),
        ("好几个买家说头疼", {"illness"}),
        ("under fire for slow shipping, and complaints exploded", set()),
        ("Many say it LEAKS and overheats", {"leak", "overheating"}),
        ("no reports of leaks", set()),
        ("No leaks or overheating so far", set()),
        ("no leaks, but two caught fire", {"fire"}),
        ("it doesn't overheat", set()),
        ("Does it leak?", set()),
        ("the leak-proof lid is ugly and the app crashes", set()),
        ("30 bad notes about the colour", set()),
    ],
)
def test_a_sellers_sentence_is_read_in_either_language(sentence, kinds):
    assert set(find_hazards(sentence, POLICY)) == kinds


def test_the_quote_is_the_authors_own_sentence():
    text = "上週到的貨。ＵＳＢ口充電時冒煙了！已經退了"
    assert find_hazards(text, POLICY) == {"fire": "ＵＳＢ口充電時冒煙了！"}


def test_the_users_words_count_as_typed_and_can_be_denied():
    policy = SentimentPolicy(hazard_words={"injury": ("崩絲", "a(b|c)", " ")})
    assert in_a_note("很喜欢，不过崩丝", policy) == {"injury"}
    assert in_a_note("很喜欢，没有崩丝", policy) == set()
    assert in_a_note("很喜欢，不过崩丝") == set()
    assert in_a_note("型号ab 很喜欢", policy) == set()


@given(st.lists(st.sampled_from(["漏水", "烫", "不", "，", "。", " ", "\n", "İ", "😀", "[哭惹R]", "leaks", "脸肿了"])))
def test_every_quote_is_part_of_the_text(pieces):
    text = "".join(pieces)
    assert all(quote and quote in text for quote in find_hazards(text, POLICY).values())
