"""The next move, scored on what came of playing each action out."""

from collections.abc import Sequence

from framebench.games.scene import Move as Outcome
from framebench.games.scene import Scene
from framebench.tasks.reading.moves import MoveReader
from framebench.tasks.reading.sentences import Sentence
from framebench.tasks.rules.directions import player_is_hidden
from framebench.tasks.rules.rule import Rule, Value
from framebench.tasks.task import Answer
from framebench.tasks.words import Lexicon


class Move(Rule):
    """Each metric implies the one before: a best move is safe, and a safe move is valid."""

    category = "strategy"
    label = "go"
    metrics: tuple[str, ...] = ("valid", "safe", "best")

    def __init__(self, lexicon: Lexicon, label: str | None = None) -> None:
        super().__init__(lexicon, label)
        self._readers: dict[str, MoveReader] = {}

    def truth(self, scene: Scene) -> Answer | None:
        ranked = list(_ranked(scene, history=1).values())
        return ranked[-1][0] if ranked else None

    def asks(self, scene: Scene, history: int) -> bool:
        valid = _ranked(scene, history).get("valid")
        if valid is None or player_is_hidden(scene):
            return False
        return _has_walls(scene) or len(valid) < len(scene.moves or ())

    def right(self, scene: Scene, history: int) -> dict[str, Sequence[Answer]]:
        return dict(_ranked(scene, history))

    def candidates(self, game: str) -> tuple[Answer, ...]:
        return tuple(self.lexicon[game].actions)

    def read(self, sentences: Sequence[Sentence], cut: bool, game: str) -> Answer | None:
        if game not in self._readers:
            self._readers[game] = MoveReader(self.lexicon[game], self.label)
        return self._readers[game].read(sentences, cut)

    def fields(self, answer: Answer, game: str) -> dict[str, Value]:
        return {self.label: str(answer)}

    def describe(self, answer: Answer, game: str) -> str:
        return f"The best move is {answer}."


class HarmlessMove(Move):
    """Atari-GPT's strategy question: the same move, which passes only if it does no harm."""

    metrics = ("safe", "valid", "best")

    def asks(self, scene: Scene, history: int) -> bool:
        return super().asks(scene, history) and "safe" in _ranked(scene, history)


def _has_walls(scene: Scene) -> bool:
    return (
        scene.maze is not None
        or scene.open_directions is not None
        or any(not move.legal for move in scene.moves or ())
    )


def _ranked(scene: Scene, history: int) -> dict[str, list[str]]:
    """The actions that pass each metric that the picture settles, the easiest metric first."""
    legal = [move for move in scene.moves or () if move.legal]
    hidden = set(scene.unsettled)
    if "motion" in hidden and not history:
        hidden |= {"survives", "reward"}
    knows_lives = "survives" not in hidden and all(move.survives is not None for move in legal)
    knows_points = "reward" not in hidden and all(move.reward is not None for move in legal)
    # A loss of points that the picture does not foretell makes harm itself unknowable.
    knows_harm = knows_lives and (knows_points or not any(_loss(move) for move in legal))
    least = min((_harm(move) for move in legal), default=None)
    gentlest = [move for move in legal if _harm(move) == least] if knows_harm else []
    safe = gentlest if least == (False, 0) else []
    top = max((move.reward or 0 for move in safe), default=0)
    if not _has_walls(scene):
        valid = _actions(gentlest)
    else:
        valid = _actions(legal) if scene.moves else list(scene.open_directions or ())
    ranked = {
        "valid": valid,
        "safe": _actions(safe),
        "best": _actions([move for move in safe if knows_points and move.reward == top]),
    }
    return {metric: actions for metric, actions in ranked.items() if actions}


def _harm(move: Outcome) -> tuple[bool, int]:
    return not move.survives, _loss(move)


def _loss(move: Outcome) -> int:
    return max(0, -(move.reward or 0))


def _actions(moves: Sequence[Outcome]) -> list[str]:
    return [move.action for move in moves]
