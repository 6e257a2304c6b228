"""Asking a model for each move of a rollout."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, cast

from framebench.dataset.frame import Frame
from framebench.games.game import Game
from framebench.games.scene import Scene
from framebench.models.model import Message, Request, Subject
from framebench.pictures import encode_png
from framebench.runs.asking import Asker
from framebench.runs.journal import Slot
from framebench.runs.play.rollout import Sitting, Turn
from framebench.runs.play.rules import MAX_TURNS, Rules
from framebench.tasks.prompt import compose
from framebench.tasks.task import Answer, Task
from framebench.views.view import VIEWS, CannotShowError, View, ViewOptions


@dataclass(frozen=True, kw_only=True)
class Table:
    """What every rollout of one model shares."""

    game: Game
    rules: Rules
    task: Task
    view: View
    examples: tuple[Message, ...] = ()


class _Guided:
    """The move task as programs that read labels see it: the seeded player's move is the truth.

    Most moments of a game are not clear-cut and have no labels. So in play `oracle` is the seeded
    player, and a simulated model is that player with faults.
    """

    def __init__(self, task: Task, frame: Frame, suggest: Callable[[], str]) -> None:
        self._task, self._frame, self._suggest = task, frame, suggest

    def __getattr__(self, name: str) -> Any:
        return getattr(self._task, name)

    def truth(self, scene: Scene) -> Answer | None:
        return self._suggest() if scene is self._frame else self._task.truth(scene)


async def play_out(table: Table, sitting: Sitting, asker: Asker, moved: Callable[[], None]) -> None:
    """Play until the rollout ends or a reply fails to come. No journalled turn is asked again."""
    rules, rollout = table.rules, sitting.rollout
    earlier: deque[Message] = deque(maxlen=2 * rules.history)
    maze = None
    while rollout.ended is None and not asker.stopped:
        frame = _present(table.game, sitting, maze)
        maze = frame.maze
        asked, shown_raw = _message(table, frame, rollout.turns)
        task = cast(Task, _Guided(table.task, frame, sitting.suggestion))
        request = Request(
            messages=(*table.examples, *earlier, asked),
            max_tokens=rules.max_tokens,
            # A picture that comes round again is a fresh draw, not an old reply.
            repeat=rollout.number * MAX_TURNS + len(rollout.turns),
            subject=Subject(frame, task, table.view.name, rules.prompt, rules.scale),
        )
        slot = Slot(frame.id, table.task.name, table.view.name)
        entry = (await asker.ask({slot: request})).get(slot)
        if entry is None or entry.reply is None:
            rollout.error = entry.error if entry else None
            return
        status, answer = table.task.read(entry.reply, entry.finish, table.game.name)
        sitting.move(answer if isinstance(answer, str) else None, status, entry.reply, shown_raw)
        earlier += (asked, Message("assistant", (entry.reply.strip() or "(no reply)",)))
        moved()


def _present(game: Game, sitting: Sitting, last_maze: int | None) -> Frame:
    """The screen, with the scene that views need: read from its pixels where that can be done."""
    machine, rollout = sitting.machine, sitting.rollout
    picture = machine.emulator.screen()
    if game.read_pictures:
        scene = game.read_pictures([picture])
    else:
        moment = machine.label_present()
        scene = moment.labels.scene if moment else None
    scene = scene or Scene(game=game.name, maze=last_maze, unsettled=("player", "others"))
    return Frame(
        **vars(scene),
        id=f"rollout-{rollout.number}-turn-{len(rollout.turns)}",
        episode=f"rollout-{rollout.number}",
        image=encode_png(picture),
    )


def _message(table: Table, frame: Frame, turns: list[Turn]) -> tuple[Message, bool]:
    rules = table.rules
    options = ViewOptions(scale=rules.scale)
    try:
        shown, shown_raw = table.view.show(frame, options), False
    except CannotShowError:
        shown, shown_raw = VIEWS.get("raw").show(frame, options), True
    question = table.task.wording(table.game.name, frame.maze, rules.prompt, in_play=True)
    said = []
    if rules.past_moves and turns:
        moves = ", ".join(turn.action for turn in turns[-rules.past_moves :])
        said.append(f"The last moves, oldest first, were: {moves}.")
    if rules.wall_feedback and turns and turns[-1].wall:
        said.append(f"The last move, {turns[-1].action}, ran into a wall.")
    question = replace(question, text="\n".join([*said, question.text]))
    return Message("user", compose(shown, question)), shown_raw
