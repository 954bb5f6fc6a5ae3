"""Shortlisting passages by the signs of their vectors, which stay in memory between searches."""

from collections.abc import Sequence
from typing import Any

from memkeeper.index.driver import Connection, get_fact

_ONES = bytes(map(int.bit_count, range(256)))  # numpy counts bits only from version 2.


class Signs:
    """48 bytes a passage with the built-in models. Use it inside one reading of the index."""

    def __init__(self) -> None:
        self._version: tuple[str, str] | None = None
        self._keys: Any = None
        self._bits: Any = None  # A column a passage, since numpy adds up rows much faster.

    def nearest(
        self, db: Connection, signs: bytes, count: int, among: Sequence[int] | None
    ) -> list[int]:
        """The keys of the passages that differ in the fewest signs; of equals, the lowest."""
        import numpy as np

        self._catch_up(db, len(signs))
        keys, differing = self._keys, self._bits ^ np.frombuffer(signs, np.uint8)[:, None]
        ones = np.frombuffer(differing.tobytes().translate(_ONES), np.uint8)
        distances = ones.reshape(differing.shape).sum(axis=0, dtype=np.uint16)
        if among is not None:
            wanted = np.isin(keys, among)
            keys, distances = keys[wanted], distances[wanted]
        return list(keys[distances.argsort(kind="stable")[:count]].tolist())

    def _catch_up(self, db: Connection, width: int) -> None:
        import numpy as np

        version = get_fact(db, "generation"), get_fact(db, "signs")
        if version != self._version:
            stored = db.execute("SELECT key, bits FROM signs ORDER BY key")
            table = np.fromiter(stored, [("key", np.int64), ("bits", f"V{width}")])
            self._keys = table["key"].copy()
            self._bits = table["bits"].copy().view(np.uint8).reshape(-1, width).T.copy()
            self._version = version
