import subprocess
import sys
from unicodedata import normalize

import pytest
from hypothesis import given
from hypothesis import strategies as st

from xuanpin_contracts.evidence import Note
from xuanpin_contracts.sentiment import SentimentPolicy
from xuanpin_pipelines.sentiment.labelling import classifier_version, label_notes

POLICY = SentimentPolicy()


def read(*texts, **fields):
    return label_notes([Note(id=str(i), text=text, **fields) for i, text in enumerate(texts)], POLICY)


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("这个杯子踩雷了", "negative"),
        ("避雷这款风扇", "negative"),
        ("妥妥的智商税", "negative"),
        ("用了一周，果断拔草", "negative"),
        ("質量太差了，後悔買了", "negative"),
        ("这个味道绝绝子", "positive"),
        ("这家的真的不踩雷", "positive"),
        ("也太好用了吧[哭惹R]", "positive"),
        ("真的很好用 #避雷[话题]# #踩雷[话题]#", "positive"),
        ("请问这个好用吗", "neutral"),
        ("在哪里买的呀[哭惹R]", "neutral"),
        ("@小王 你看看", "neutral"),
        ("以前的枕头又塌又闷，每天起来脖子疼，烦死了。换了这个以后一觉到天亮，真心推荐，已经回购", "positive"),
    ],
)
def test_slang_stickers_tags_and_questions_are_read(text, label):
    assert read(text)[0].label == label


@pytest.mark.parametrize(
    ("text", "language", "label", "topics"),
    [
        ("用了以后很不高兴", "zh", "negative", set()),
        ("ส่งช้ามาก กล่องบุบ ไม่ประทับใจเลย", "th", "negative", {"delivery", "packaging"}),
        ("ของดีมาก แบตทน ไม่รั่วเลยค่ะ", "th", "positive", set()),
        ("Pin quá tệ, dùng vài tiếng là hết. Nhân viên thì nhiệt tình", "vi", "negative", {"battery"}),
        (normalize("NFD", "ĐÓNG GÓI SƠ SÀI, thất vọng"), "vi", "negative", {"packaging"}),
        ("giao hang cham, khong giong hinh", "vi", "negative", {"delivery", "description"}),
        ("Hàng đẹp, giá hợp lý, rất hài lòng", "vi", "positive", set()),
        ("Barang rosak, seller tak balas chat, teruk", "ms", "negative", {"durability", "service"}),
        ("Cantik sangat, memang berbaloi", "ms", "positive", set()),
        ("Ukurannya kekecilan, kecewa banget", "id", "negative", {"size"}),
        ("This broke after two days and the seller never replied", "en", "negative", {"durability", "service"}),
        ("Lovely cup, and it does not leak", "en", "positive", set()),
    ],
)
def test_the_markets_languages_are_read(text, language, label, topics):
    [note] = read(text)
    assert (note.language, note.label, set(note.topics)) == (language, label, topics)


@pytest.mark.parametrize(
    "text",
    [
        "これは全然使えない商品です",
        "정말 별로예요",
        "Sobrang pangit ng quality, hindi gumagana",
        "El producto es muy malo",
    ],
)
def test_another_language_is_unread_not_neutral(text):
    [note] = read(text)
    assert (note.language, note.label, note.confidence) == (None, None, None)


@pytest.mark.parametrize(
    ("fields", "own"),
    [
        ({}, True),
        ({"shop": "本店"}, True),
        ({"shop": "MY cups"}, True),
        ({"shop": "Cup Mall"}, False),
        ({"rival": True}, False),
    ],
)
def test_a_review_is_the_sellers_own_unless_they_or_its_shop_say_otherwise(fields, own):
    review = Note(id="1", kind="review", text="", rating=1, label="negative", **fields)
    assert label_notes([review], SentimentPolicy(own_shops=("My Cups",)))[0].own is own


@pytest.mark.parametrize("text", ["yyds", "[笑哭R]", "+1", "Tom Ford Black Orchid 好闻"])
def test_brand_names_and_shorthand_do_not_make_a_text_foreign(text):
    assert read(text)[0].label is not None


def test_a_given_label_is_trusted_and_the_text_is_still_read():
    [note] = read("盖子漏水，太差了", label="positive")
    assert (note.label, note.labelled_by, note.confidence) == ("positive", "file", None)
    assert (note.hazards, note.topics) == (("leak",), ("leaks",))


@pytest.mark.parametrize(
    ("text", "topics"),
    [
        ("续航太差，客服也不理人", {"battery", "service"}),
        ("包装很好看，就是尺码偏小", {"size"}),
        ("一股塑料味，盒子也是破的", {"smell", "packaging"}),
        ("不漏水，也没有异味", set()),
        ("续航不差，客服态度也不差", set()),
    ],
)
def test_topics_are_what_is_blamed_not_what_is_named(text, topics):
    [note] = read(text)
    assert set(note.topics) == topics
    assert all(note.quotes[topic] in text for topic in topics)


def test_a_seller_is_an_advert_but_a_buyer_who_was_lured_is_not():
    seller, buyer = read("厂家直销，需要的姐妹私我", "商家让加微信返现，结果是骗人的，垃圾")
    assert (seller.advert, buyer.advert) == (True, False)


def test_copies_share_a_wording_but_similar_and_short_texts_do_not():
    text = "用了半个月真的很满意，推荐给所有姐妹们"
    first, copy, similar, short = read(text, f"{text}！！[赞R] @小李", text.replace("半", "一"), "太难用了别买")
    assert first.wording == copy.wording != similar.wording
    assert short.wording is None


def test_buyers_who_say_the_same_are_no_copies():
    assert read("用了半个月真的很满意，推荐给所有姐妹们", kind="review")[0].wording is None
    assert read("Good quality, fast delivery")[0].wording is None


def test_a_text_is_read_the_same_alone_and_in_a_batch():
    texts = ["不", "好用", "", "太难用了" * 400, "漏水吗", "喜欢"]
    for together, text in zip(read(*texts), texts, strict=True):
        [alone] = read(text)
        assert (together.label, together.hazards) == (alone.label, alone.hazards)
        assert together.confidence == pytest.approx(alone.confidence, abs=0.002)


def test_half_an_emoji_does_not_stop_the_reading():
    assert read("真的太难用了\ud83d")[0].label == "negative"


@given(st.lists(st.text(), max_size=4))
def test_any_text_comes_back_in_its_place(texts):
    assert [note.text for note in read(*texts)] == texts


def test_the_version_follows_the_users_words_but_not_their_order():
    def version(*words):
        return classifier_version(SentimentPolicy(hazard_words={"fire": words}))

    assert version("冒火", "炸膛") == version("炸膛", "冒火") != version("冒火")
    assert classifier_version(SentimentPolicy(min_authors=5)) == read("好")[0].classifier


def test_asking_for_the_version_loads_no_model():
    script = """
import sys
from xuanpin_contracts.sentiment import SentimentPolicy
from xuanpin_pipelines.sentiment import hazards, labelling, summary
labelling.classifier_version(SentimentPolicy())
sys.exit(bool({"numpy", "rjieba"} & set(sys.modules)))
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_threads_that_start_together_share_one_classifier():
    program = """
from concurrent.futures import ThreadPoolExecutor
from xuanpin_pipelines.sentiment.classifier import bundled
print(len(set(ThreadPoolExecutor(4).map(lambda _: bundled(), range(4)))))
"""
    assert subprocess.check_output([sys.executable, "-c", program]).strip() == b"1"
