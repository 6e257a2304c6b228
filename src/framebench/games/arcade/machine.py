"""An Atari game from a few declarations: its sprites in RAM, its looks and its dangers."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from random import Random
from typing import ClassVar

from framebench.emulators.ale import Atari
from framebench.games.arcade.checks import check_objects
from framebench.games.arcade.forecast import GLANCE, HORIZON, Clearances, surely_safe
from framebench.games.arcade.screen import Screen
from framebench.games.arcade.sprites import HEIGHT, WIDTH, Objects, clipped, first, shown
from framebench.games.arcade.tape import Tape
from framebench.games.game import GAMES, Game
from framebench.games.machine import Candidate, Disagreement, Labels, Machine, Moment, Replay
from framebench.games.playouts import escapes, undone
from framebench.games.scene import GameObject, Move, Scene, Unsettled
from framebench.games.vision.screenshots import Look
from framebench.pictures import Picture

CONTINUATION_STRIDE = 4

_MOST_SEARCHED = 130
_LONGEST_DEATH = 200


class _SearchTooLongError(Exception):
    pass


class Arcade(Machine):
    """Subclasses fill in the attributes below and the abstract methods, and call `register`."""

    name: ClassVar[str]
    """With underscores for hyphens, also the name of ale-py's ROM."""
    actions: ClassVar[tuple[str, ...]]
    screen: ClassVar[Screen]
    hold: ClassVar[int]
    """Video frames for which an action is held when it is played out."""
    margin: ClassVar[float]
    """An action that a forecast finds safe or fatal by fewer pixels than this is borderline."""
    lag: ClassVar[int] = 0
    """1 if a picture shows the RAM as it was before the frame, 0 if as it is after."""
    forfeit: ClassVar[int] = 0
    """Points that a loss costs."""
    serve: ClassVar[str] = "noop"
    """The input that gets a new game going."""
    rewind: ClassVar[int] = 32
    """About how many video frames before a loss it can still be avoided."""
    staging: ClassVar[float] = 1
    """The chance, at each decision of an episode, of a call to `stage`."""
    looks: ClassVar[int] = 4
    """How many moments of a staged close call are considered, three video frames apart."""

    emulator: Atari
    history = (2 * GLANCE, GLANCE)
    lead = 2
    episode_length = 600
    frames_per_episode = 5

    def __init__(self) -> None:
        super().__init__(Atari(self.name.replace("-", "_")))
        self.emulator.reset()
        self._power_on = self.emulator.save()

    @abstractmethod
    def sprites(self, ram: bytes) -> Iterable[GameObject]:
        """Every object, the player first; `visible` if a picture drawn from this RAM shows it."""

    @abstractmethod
    def live(self, ram: bytes) -> bool:
        """Whether the stick works, and `sprites` knows all that is drawn."""

    @abstractmethod
    def doomed(self, ram: bytes) -> bool:
        """Whether a life or point is as good as lost, though `lives` may not have fallen yet."""

    @abstractmethod
    def vary(self, rng: Random) -> None:
        """Edit the RAM of a new game, to start an episode further on."""

    @abstractmethod
    def wish(self, ram: bytes, rng: Random) -> str:
        """What the seeded player would like to do, heedless of danger."""

    @abstractmethod
    def stage(self, ram: bytes, rng: Random) -> bool:
        """Set up a close call, by play or in RAM, to come once the history has been drawn.

        False if none can be had from here.
        """

    @classmethod
    @abstractmethod
    def forecast(cls, now: Objects, earlier: Objects | None) -> Iterable[Clearances]:
        """One scenario for each motion that these visible objects leave open, the player first.

        `earlier` is what was visible `GLANCE` frames ago, or None for a still picture.
        """

    @classmethod
    def scoring(cls, now: Objects) -> tuple[str, ...]:
        """The actions that, by the picture, score while they are held."""
        return ()

    def inputs(self, action: str, frames: int) -> tuple[str, ...]:
        """What the console is given on each video frame of an action."""
        return (action,) * frames

    @classmethod
    def register(cls, title: str, owner: str, read_maze: Look | None = None) -> None:
        game = Game(
            name=cls.name,
            title=title,
            console="Atari 2600",
            size=(WIDTH, HEIGHT),
            actions=cls.actions,
            is_maze=read_maze is not None,
            art=f"The pictures show {title} for the Atari 2600, published by {owner}. "
            "Its art belongs to its rights holders.",
            boot=lambda setup: cls(),
            read_pictures=cls.read_pictures,
            read_maze=read_maze,
        )
        GAMES.register(cls.name, game)

    # The running game.

    def prepare(self, rng: Random | None) -> None:
        self.emulator.restore(self._power_on)
        if rng:
            self.vary(rng)
        while not self.live(self.emulator.ram()):
            self.emulator.step(self.serve)

    def lives(self) -> int:
        return self.emulator.lives()

    @abstractmethod
    def score(self) -> int: ...

    def over(self) -> bool:
        return self.emulator.game_over()

    def step(self, action: str, frames: int = 1) -> None:
        for held, run in groupby(self.inputs(action, frames)):
            super().step(held, len(list(run)))

    def write(self, address: int, values: Iterable[int]) -> None:
        for offset, value in enumerate(values):
            self.emulator.write(address + offset, value)

    def suggest(self, rng: Random) -> str:
        """The player's wish, unless trying it out shows a loss that another action avoids."""
        wish = self.wish(self.emulator.ram(), rng)
        lost = self._watch()
        if lost():
            return wish
        others = [action for action in self.actions if action != wish]
        for action in (wish, *rng.sample(others, len(others))):
            with undone(self.emulator):
                self._play(action, self.hold + self.stride)
                if not lost():
                    return action
        return wish

    def explore(self, rng: Random, number: int) -> Iterator[Candidate]:
        """Play on, winding back from each loss, and offer the close calls staged on the way."""
        self.prepare(rng)
        tape, lost = Tape(self.emulator), self._watch()
        setbacks = furthest = played = 0
        while played < self.episode_length and not self.over():
            # A stride that is now odd, now even, meets both phases of a flicker.
            frames = self.stride + rng.randrange(2)
            played += frames
            tape.play(self.inputs(self.wish(tape.rams[-1], rng), frames))
            if len(tape) > furthest:
                furthest, setbacks = len(tape), 0
            if lost():
                setbacks += 1
                tape.rewind(round(self.rewind * rng.uniform(0.5, 1 + setbacks / 4)))
                continue
            if self.live(tape.rams[-1]) and rng.random() < self.staging:
                yield from self._staged(tape.rams[-1], rng)

    def _staged(self, ram: bytes, rng: Random) -> Iterator[Candidate]:
        """A side trip: stage a close call, and watch it come with hands off."""
        with undone(self.emulator):
            lost = self._watch()
            if not self.stage(ram, rng):
                return
            tape = Tape(self.emulator)
            tape.play(("noop",) * self._reach)
            for _ in range(self.looks):
                if lost():
                    return
                if guess := self.guess(tape.rams):
                    yield Candidate(tape.replay(self._reach), guess)
                tape.play(("noop",) * 3)

    # Labels.

    def objects(self, rams: Sequence[bytes], ago: int = 0) -> tuple[GameObject, ...]:
        """What the picture of `ago` frames back holds, given the RAM after each recent frame."""
        return clipped(self.sprites(rams[-1 - ago - self.lag]), self.screen.field)

    def guess(self, rams: Sequence[bytes]) -> Labels | None:
        """The likely labels of a moment at which the action matters, without playing it out."""
        if not (things := self._in_play(rams)):
            return None
        earlier = self.objects(rams, GLANCE)
        truth = self.implies(_revealed(things), _revealed(earlier))
        if truth is None or _safe(truth.moves) == self.actions or not self.screen.distinct(things):
            return None
        implied = (self.implies(things, history) for history in (None, earlier))
        return next((self._labels(s) for s in implied if s and s.moves == truth.moves), None)

    def read(self, replay: Replay, pictures: Sequence[Picture]) -> Labels | None:
        self.emulator.restore(replay.state)
        tape = Tape(self.emulator)
        tape.play(replay.inputs)
        things = self._in_play(tape.rams) if len(tape) > GLANCE else ()
        if not things or not self.screen.distinct(things):
            return None
        still = self.implies(things, None)
        implied = [*filter(None, (still, self.implies(things, self.objects(tape.rams, GLANCE))))]
        if not implied or any(check_objects(things, self.screen.see(pictures[-1]))):
            return None
        moves = self.play_out()
        for scene in implied if moves else ():
            if _safe(scene.moves) == _safe(moves):
                unsure: tuple[Unsettled, ...] = ("reward",) * (_best(scene.moves) != _best(moves))
                return self._labels(
                    replace(scene, moves=moves, unsettled=(*unsure, *scene.unsettled))
                )
        return None

    def play_out(self) -> tuple[Move, ...] | None:
        """Each action's outcome from the present state; None if a search finds no end."""
        moves, lost, before = [], self._watch(), self.score()
        for action in self.actions:
            with undone(self.emulator):
                self._play(action, self.hold)
                points = max(self.score() - before, 0)
                try:
                    survives = self._escapes(lost)
                except _SearchTooLongError:
                    return None
            moves.append(Move(action, True, survives, points - self.forfeit * (not survives)))
        return tuple(moves)

    @classmethod
    def read_pictures(cls, pictures: Sequence[Picture]) -> Scene | None:
        """The scene from pixels alone. Of the history it uses the last picture."""
        if not cls.screen.shows(pictures[-1]):
            return None
        now = cls.screen.see(pictures[-1])
        if first(now, "player") is None:
            return None
        moving = len(pictures) > 1 and cls.implies(now, cls.screen.see(pictures[-2]))
        return moving or cls.implies(now, None) or Scene(game=cls.name, objects=now)

    @classmethod
    def implies(cls, things: Objects, earlier: Objects | None) -> Scene | None:
        """The scene with the moves that its visible objects imply, if they leave no doubt."""
        now = shown(things)
        safe = surely_safe(cls.forecast(now, earlier and shown(earlier)), cls.margin)
        if safe is None:
            return None
        scoring = cls.scoring(now)
        moves = (
            Move(a, True, s, int(a in scoring)) for a, s in zip(cls.actions, safe, strict=True)
        )
        unsettled: tuple[Unsettled, ...] = () if earlier is None else ("motion",)
        return Scene(game=cls.name, objects=tuple(things), moves=tuple(moves), unsettled=unsettled)

    def check(self, moment: Moment) -> Iterator[Disagreement]:
        """Against a reader of pixels, and against the game's own counters of lives and points."""
        scene = moment.labels.scene
        yield from check_objects(scene.objects, self.screen.see(moment.pictures[-1]))
        seen = self.read_pictures(moment.pictures[-2 if "motion" in scene.unsettled else -1 :])
        if seen and seen.moves and _safe(seen.moves) != _safe(scene.moves):
            yield Disagreement("survives", f"by the picture, {_safe(seen.moves)} are safe")
        yield from self._check_counters(scene.moves or ())

    def _check_counters(self, moves: Sequence[Move]) -> Iterator[Disagreement]:
        """Deaths take seconds to reach the counter, so only the first fatal move is followed."""
        lives, score = self.lives(), self.score()
        fatal = next((move for move in moves if not move.survives), None)
        for move in (move for move in moves if move.action in self.actions):
            with undone(self.emulator):
                self._play(move.action, self.hold)
                points = max(self.score() - score, 0) - self.forfeit * (not move.survives)
                if move.reward != points:
                    yield Disagreement("reward", f"{move.action} scores {points}")
                if move is fatal and not self._lives_fall(lives):
                    yield Disagreement("survives", f"{move.action} costs nothing")

    def _lives_fall(self, lives: int) -> bool:
        for _ in range(_LONGEST_DEATH // CONTINUATION_STRIDE):
            if self.lives() < lives or self.over():
                return True
            self._play(self.actions[-1], CONTINUATION_STRIDE)
        return False

    def _in_play(self, rams: Sequence[bytes]) -> Objects:
        """The objects, if the stick works and the player is to be seen."""
        things = self.objects(rams) if all(map(self.live, rams[-2:])) else ()
        return things if first(things, "player") else ()

    def _labels(self, scene: Scene) -> Labels:
        threat = "none" if _safe(scene.moves) == self.actions else "near"
        return Labels(scene, threat, traits=("motion" if "motion" in scene.unsettled else "still",))

    def _watch(self) -> Callable[[], bool]:
        """A test for a loss from now on."""
        lives = self.lives()
        return lambda: self.lives() < lives or self.doomed(self.emulator.ram())

    def _play(self, action: str, frames: int) -> None:
        for held in self.inputs(action, frames):
            self.emulator.step(held)

    def _escapes(self, lost: Callable[[], bool]) -> bool:
        """Whether some continuation reaches the horizon: one action held, or else any sequence."""
        if lost():
            return False
        strides = (HORIZON - self.hold) // CONTINUATION_STRIDE
        choices = list(dict.fromkeys(self.inputs(action, 1)[0] for action in self.actions))[::-1]
        for held in choices:
            with undone(self.emulator):
                for _ in range(strides):
                    self.emulator.step(held, CONTINUATION_STRIDE)
                    if lost():
                        break
                else:
                    return True
        budget = iter(range(_MOST_SEARCHED))

        def within_budget() -> list[str]:
            if next(budget, None) is None:
                raise _SearchTooLongError
            return choices

        return escapes(
            self.emulator,
            lost=lost,
            choices=within_budget,
            stride=CONTINUATION_STRIDE,
            horizon=HORIZON - self.hold,
        )


def _revealed(things: Objects) -> Objects:
    return [thing if thing.visible else thing._replace(visible=True) for thing in things]


def _safe(moves: Sequence[Move] | None) -> tuple[str, ...]:
    return tuple(move.action for move in moves or () if move.legal and move.survives)


def _best(moves: Sequence[Move] | None) -> tuple[str, ...]:
    rewards = {move.action: move.reward or 0 for move in moves or () if move.action in _safe(moves)}
    return tuple(action for action in rewards if rewards[action] == max(rewards.values()))
