"""The judge's second stage: a small transformer that ships with us. training/reader.py makes it.

It answers two questions: whether a statement lasts, and how one stands to an older one.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from memkeeper.judge.statements import Statement
from memkeeper.models.encoder import Encoder, in_parallel

FOLDER = Path(__file__).with_name("reader-model")
HEAD_FILE = "head.npy"
WINDOW = 96
ROLES = 5
OF_STATEMENT, OF_PAIR = slice(0, 7), slice(7, 10)  # Which of its outputs answer which question.
_AT_ONCE = 256


class Passage(NamedTuple):
    ids: list[int]
    roles: list[int]


def as_read(statement: Statement) -> str:
    """The sentence, after a letter for who said it and any label such as "Decision:"."""
    speaker = statement.record.speaker
    voice = "N" if not speaker else "A" if speaker in ("assistant", "machine") else "U"
    label = statement.talk if statement.talk.rstrip().endswith((":", "：")) else ""
    return f"{voice} {label}{trimmed(statement.core)}"


def trimmed(text: str) -> str:
    return text[:600].rstrip(".。")


def alone(ids: list[int]) -> Passage:
    return Passage(ids[:WINDOW], [0] * len(ids[:WINDOW]))


def side_by_side(new: list[int], old: list[int]) -> Passage:
    """A token's role tells its side and whether the other has it too, which is slow to learn."""
    old = old[: max(WINDOW // 2, WINDOW - len(new))]
    new = new[: WINDOW - len(old)]
    roles = [1 + (id in new) for id in old] + [3 + (id in old) for id in new]
    return Passage(old + new, roles)


def read(statements: Sequence[Statement]) -> list[list[float]]:
    """For each, the log odds that it lasts, and then a score for each kind."""
    texts = list(map(as_read, statements))
    batches = (texts[start : start + _AT_ONCE] for start in range(0, len(texts), _AT_ONCE))
    return [
        outputs[OF_STATEMENT]
        for batch in batches
        for outputs in in_parallel(_outputs, list(map(alone, _encoded(batch))))
    ]


def read_pair(new: str, old: str) -> list[float]:
    """Scores for: the new replaces the old, it repeats it, both hold."""
    return _outputs(side_by_side(*_encoded([trimmed(new), trimmed(old)])))[OF_PAIR]


def _encoded(texts: list[str]) -> list[list[int]]:
    tokenizer = _load()[0].tokenizer
    return [tokenizer.start + ids + tokenizer.end for ids in tokenizer.encode(texts)]


def _outputs(passage: Passage) -> list[float]:
    encoder, head = _load()
    return list(map(float, head @ np.append(encoder.run(*passage).mean(axis=0), 1)))


@cache
def _load() -> tuple[Encoder, "np.typing.NDArray[np.float32]"]:
    return Encoder(FOLDER), np.load(FOLDER / HEAD_FILE)
