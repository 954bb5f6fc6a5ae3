import pytest
from support import REPOSITORY

from memkeeper.dream import likeness
from memkeeper.judge import model
from memkeeper.judge.linear import load_weights


def test_training_reproduces_the_shipped_weights(monkeypatch):
    monkeypatch.syspath_prepend(REPOSITORY / "training")
    import changes
    import lasting

    examples = lasting.read_examples()
    for trained, path in (
        (lasting.fit(examples), model.WEIGHTS),
        (changes.fit(examples), likeness.WEIGHTS),
    ):
        shipped = load_weights(path)
        assert trained.keys() == shipped.keys(), "run training/train.py"
        # The optimiser stops a hair's breadth apart on different machines.
        assert all(trained[name] == pytest.approx(shipped[name], abs=0.05) for name in shipped)


@pytest.mark.parametrize(
    ("line", "labels"),
    [
        ("- 用户：我对头孢过敏。{{profile}}", ["profile"]),
        ("- 用户：转正啦！工资涨到六千了。{{profile}} 开心。", ["", "profile", ""]),
        ("- User: Morning. I go by Theo. {{profile}}", ["", "profile"]),
    ],
)
def test_a_short_sentence_keeps_its_label(monkeypatch, line, labels):
    monkeypatch.syspath_prepend(REPOSITORY / "training")
    import lasting

    assert [label for _, label in lasting._labelled("memory/2026-03-02.md", line)] == labels
