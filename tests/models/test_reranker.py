import pytest

from memkeeper.models.reranker import can_rerank, load_reranker

QUERY = "What is Dana allergic to?"
ANSWER = "Dana is allergic to peanuts."


@pytest.fixture(scope="module")
def reranker():
    return load_reranker(print)


def test_the_answer_beats_text_that_shares_its_words(reranker):
    answer, *others = reranker.score(QUERY, [ANSWER, "Dana is in Oslo.", "", "\ud800"])
    assert answer > 0 > max(others)
    assert reranker.score(QUERY, [ANSWER]) == [answer]
    assert reranker.score(QUERY, []) == []


def test_the_end_of_a_long_text_or_query_counts(reranker):
    filler = "The build ran and the tests passed. " * 70
    without, with_answer = reranker.score(QUERY, [filler, filler + ANSWER])
    assert with_answer > without + 3
    assert reranker.score(filler + QUERY, [ANSWER]) > reranker.score(filler, [ANSWER])


@pytest.mark.parametrize(
    ("text", "readable"),
    [
        (ANSWER, True),
        ("Café at 9 🙂", True),
        ("2026-03-01", True),
        ("We agreed with 王伟 to move the launch to March", True),
        ("我对花生过敏", False),
        ("用 PostgreSQL 做数据库", False),
        ("У меня аллергия", False),
    ],
)
def test_it_knows_what_it_can_read(text, readable):
    assert can_rerank(text) is readable
