import pytest
from hypothesis import given
from hypothesis import strategies as st

from xuanpin_contracts.crisis import CrisisPolicy
from xuanpin_contracts.sentiment import LabelledNote
from xuanpin_risk.assessment.harm import MISTAKEN, authors_needed, in_comments

POLICY = CrisisPolicy()


@pytest.mark.parametrize(
    ("kind", "texts", "needed"),
    [("fire", 0, 3), ("illness", 100, 3), ("fire", 5000, 5), ("illness", 1000, 10), ("illness", 5000, 32)],
)
def test_a_stop_needs_more_authors_than_the_classifiers_errors_would_give(kind, texts, needed):
    assert authors_needed(kind, texts, POLICY) == needed


def test_the_sellers_least_number_stands():
    assert authors_needed("fire", 100, CrisisPolicy(stop_sale_authors=8)) == 8
    assert authors_needed("fire", 10, CrisisPolicy(stop_sale_authors=1)) == 1


@given(st.sampled_from(sorted(MISTAKEN)), st.integers(0, 1_000_000), st.integers(0, 10_000))
def test_more_texts_never_need_fewer_authors(kind, texts, more):
    assert MISTAKEN[kind] * texts < authors_needed(kind, texts, POLICY) <= authors_needed(kind, texts + more, POLICY)


@pytest.mark.parametrize(
    ("text", "language", "comments"), [("", None, 0), ("好用", "zh", 1), ("好" * 300, "zh", 5), ("good " * 96, "en", 2)]
)
def test_a_long_text_counts_as_several_and_stars_alone_as_none(text, language, comments):
    note = LabelledNote(id="1", text=text, language=language, labelled_by="classifier", classifier="1")
    assert in_comments(note) == comments
