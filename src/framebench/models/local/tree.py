"""The questions about one picture as a tree of tokens, in which a shared prefix stands once.

The trunk runs to the end of the last picture. Every later token is a node that attends to the
trunk and to its own ancestors only, at the position that it would have in a prompt of its own.
So for a causal model with full attention, one pass over a tree equals a pass over each prompt.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

ROOT = -1


@dataclass(eq=False)
class Tree:
    trunk: int = 0
    """How many tokens the trunk has."""
    start: int = 0
    """The position after the trunk. Under M-RoPE a picture takes fewer positions than tokens."""
    layers: dict[int, Any] = field(default_factory=dict)
    """The engine's keys and values: the trunk's, then those of the nodes that were fed."""
    tokens: list[int] = field(default_factory=list)
    fed: int = 0
    _lines: list[int] = field(default_factory=list)
    """For each node, a bit set of itself and its ancestors."""
    _children: dict[tuple[int, int], int] = field(default_factory=dict)

    def extend(self, node: int, tokens: Iterable[int], *, read: bool = False) -> list[int]:
        """The nodes of `tokens` after `node`, added where they are new.

        With `read`, none is a node that was fed before, whose logits are gone.
        """
        path = []
        for token in tokens:
            child = self._children.get((node, token))
            if child is None or (read and child < self.fed):
                child = self._children[node, token] = len(self.tokens)
                self.tokens.append(token)
                self._lines.append((0 if node == ROOT else self._lines[node]) | 1 << child)
            path.append(node := child)
        return path

    def child(self, node: int, token: int) -> int | None:
        return self._children.get((node, token))

    def take(self, limit: int) -> "Feed":
        """Up to `limit` nodes that were not fed yet, which now count as fed."""
        first, self.fed = self.fed, min(len(self.tokens), self.fed + limit)
        lines = self._lines[first : self.fed]
        packed = b"".join(line.to_bytes((self.fed + 7) // 8, "little") for line in lines)
        bits = np.frombuffer(packed, np.uint8).reshape(len(lines), -1)
        sees = np.ones((len(lines), self.trunk + self.fed), bool)
        sees[:, self.trunk :] = np.unpackbits(bits, axis=1, count=self.fed, bitorder="little")
        positions = [self.start + line.bit_count() - 1 for line in lines]
        return Feed(self, self.tokens[first : self.fed], positions, sees)


class Feed(NamedTuple):
    """Tokens of one tree for one forward pass. They take the last places of `sees`."""

    tree: Tree
    tokens: Sequence[int]
    positions: Sequence[int]
    sees: NDArray[np.bool_]
    """Whether each token attends to each stored key."""


def trunk_feed(tokens: Sequence[int], start: int | None = None) -> Feed:
    """A new tree, and the feed that fills its trunk."""
    tree = Tree(trunk=len(tokens), start=len(tokens) if start is None else start)
    return Feed(tree, tokens, range(len(tokens)), np.tri(len(tokens), dtype=bool))
