"""Capturing one block: play episodes, and keep a few moments of each."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count, islice
from random import Random

from framebench.capture.balance import Profile, Tally, profile
from framebench.capture.moments import to_frame
from framebench.capture.plan import Block, Recipe
from framebench.dataset.frame import Frame
from framebench.errors import FramebenchError
from framebench.games.game import Game
from framebench.games.machine import Candidate, Machine, Moment

_LABELLED_FOR_EACH_KEPT = 3
"""Where a game offers no guesses, this many moments are labelled for each one that is kept."""
_MOST_BARREN_EPISODES = 40
_EPISODE_NUMBERS_APART = 13
"""Between the first episodes of two blocks; odd, so that they start on different levels."""
_APART = 4
"""Two frames of an episode lie at least 1 / (this * frames_per_episode) of its moments apart."""


def capture_block(game: Game, machine: Machine, recipe: Recipe, block: Block) -> list[Frame]:
    return list(islice(_Sampler(game, machine, recipe, block).frames(), block.frames))


@dataclass(eq=False)
class _Option:
    """A candidate, with what is known of it so far."""

    place: int
    candidate: Candidate
    profile: Profile
    moment: Moment | None = None


@dataclass
class _Sampler:
    game: Game
    machine: Machine
    recipe: Recipe
    block: Block
    tally: Tally = field(default_factory=Tally)
    pictures: set[bytes] = field(default_factory=set)

    def frames(self) -> Iterator[Frame]:
        barren = 0
        for index in count():
            barren += 1
            for frame in self._episode(index):
                barren = 0
                yield frame
            if barren >= _MOST_BARREN_EPISODES:
                wanted = "frame with a twin" if self.recipe.twins else "clear-cut frame"
                raise FramebenchError(
                    f"{barren} episodes of {self.game.name} in a row gave no new {wanted}. With "
                    "your own ROM, check the profile, and that --state is a moment of live play."
                )

    def _episode(self, index: int) -> Iterator[Frame]:
        episode = f"{self.game.name}-{self.recipe.seed}-{self.block.number}-{index}"
        rng = Random(episode)
        number = self.recipe.seed + self.block.number * _EPISODE_NUMBERS_APART + index
        candidates = list(self.machine.explore(rng, number))
        options = self._options(candidates, rng)
        gap = len(candidates) // (_APART * self.machine.frames_per_episode)
        kept = 0
        while options and kept < self.machine.frames_per_episode:
            best = min(options, key=lambda option: self.tally.cost(option.profile))
            options.remove(best)
            if best.moment is None:
                if labelled := self._labelled(best.place, best.candidate):
                    options.insert(0, labelled)
            elif frames := self._keep(best.moment, f"{episode}-{best.place}", episode):
                yield from frames
                kept += 1
                options = [option for option in options if abs(option.place - best.place) > gap]

    def _options(self, candidates: list[Candidate], rng: Random) -> list[_Option]:
        """Every candidate that has a guess, and a few of the others labelled, in a random order."""
        shuffled = rng.sample(list(enumerate(candidates)), len(candidates))
        guessed = [_Option(n, c, profile(c.guess, self.game)) for n, c in shuffled if c.guess]
        labelled = filter(None, (self._labelled(n, c) for n, c in shuffled if not c.guess))
        return [
            *guessed,
            *islice(labelled, _LABELLED_FOR_EACH_KEPT * self.machine.frames_per_episode),
        ]

    def _labelled(self, place: int, candidate: Candidate) -> _Option | None:
        moment = self.machine.label(candidate.replay)
        return moment and _Option(place, candidate, profile(moment.labels, self.game), moment)

    def _keep(self, moment: Moment, name: str, episode: str) -> list[Frame]:
        """The moment's frame and its twins; nothing if it repeats one, or lacks a wanted twin."""
        if not self._is_new(moment):
            return []
        twins = {
            edit: twin
            for edit in (self.machine.edits if self.recipe.twins else ())
            if (twin := self.machine.twin(moment, edit, Random(f"{name}-{edit}")))
            and self._is_new(twin)
        }
        if self.recipe.twins and not twins:
            return []
        for kept in (moment, *twins.values()):
            self.tally.add(profile(kept.labels, self.game))
        return [to_frame(moment, id=name, episode=episode)] + [
            to_frame(twin, id=f"{name}-{edit}", episode=episode, twin_of=name, edit=edit)
            for edit, twin in twins.items()
        ]

    def _is_new(self, moment: Moment) -> bool:
        known = len(self.pictures)
        self.pictures.add(hashlib.sha256(moment.pictures[-1].tobytes()).digest())
        return len(self.pictures) > known
