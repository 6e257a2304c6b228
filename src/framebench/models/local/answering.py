"""Answering a group of requests with an engine, sharing all the work that can be shared."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np
from PIL import Image

from framebench.models.local.engine import Engine, Logits
from framebench.models.local.prompts import Prompter
from framebench.models.local.rows import Row, Scoring, Writing
from framebench.models.local.tree import Tree
from framebench.models.local.wave import Wave
from framebench.models.model import NoReplyError, Reply, Request, Usage
from framebench.models.settings import THINKING_ROOM, ModelSettings
from framebench.pictures import decode

_WAVE_TOKENS = 6000
"""Prompt tokens whose keys and values are held at once, give or take one picture's."""
_TREE_REQUESTS = 12
"""A token's attention is computed over its whole tree, so trees are kept small."""
_KEPT_NODES = 3000

_Trunk: TypeAlias = tuple[str, tuple[bytes, ...]]


@dataclass(eq=False)
class _Job:
    request: Request
    prompt: str
    rows: Sequence[Row]
    branch: list[int] = field(default_factory=list)
    input_tokens: int = 0


class Answerer:
    """`check_stop` is called between forward passes, and may raise to end the work."""

    def __init__(
        self,
        engine: Engine,
        settings: ModelSettings,
        check_stop: Callable[[], None] = lambda: None,
    ) -> None:
        self.engine = engine
        self.prompter = Prompter(engine, settings.thinking)
        self._settings = settings
        self._check_stop = check_stop
        # The last trees, by their pictures' bytes, for the next turn of a conversation.
        self._kept: dict[_Trunk, Tree] = {}

    def answer(self, requests: Sequence[Request]) -> list[Reply]:
        jobs = [self._job(request) for request in requests]
        if self.engine.image_token is None:
            for job in sorted(jobs, key=lambda job: job.request.pictures):
                self._run_alone(job)
        else:
            self._run_together(jobs)
        return [self._reply(job) for job in jobs]

    def _job(self, request: Request) -> _Job:
        prompt, settings = self.prompter.prompt(request), self._settings
        if request.options:
            return _Job(request, prompt, [*map(Scoring, self.prompter.options(request, prompt))])
        identity = repr((settings.seed, request.repeat, prompt, request.pictures)).encode()
        row = Writing(
            limit=request.max_tokens + THINKING_ROOM[settings.thinking or "off"],
            stop_tokens=self.engine.stop_tokens,
            temperature=settings.temperature or 0.0,
            rng=np.random.default_rng(list(hashlib.sha256(identity).digest())),
        )
        return _Job(request, prompt, [row])

    def _reply(self, job: _Job) -> Reply:
        row = job.rows[0]
        if isinstance(row, Writing):
            usage = Usage(job.input_tokens, len(row.tokens) + row.stopped)
            text = self.prompter.text(job.prompt, row.tokens)
            return Reply(text, "stop" if row.stopped else "length", usage)
        scores = tuple(row.log_probability for row in job.rows if isinstance(row, Scoring))
        return Reply("", usage=Usage(job.input_tokens), log_probabilities=scores)

    def _run_alone(self, job: _Job) -> None:
        images = _images(job.request.pictures)
        for row in job.rows:

            def pick(logits: Logits, row: Row = row) -> int | None:
                self._check_stop()
                return row.pick(logits)

            job.input_tokens = self.engine.run_alone(job.prompt, images, pick)
            self._check_length(job)

    def _run_together(self, jobs: Sequence[_Job]) -> None:
        earlier, self._kept = self._kept, {}
        groups = list(self._by_trunk(jobs))
        trunks = {trunk for trunk, _ in groups}
        earlier = {trunk: tree for trunk, tree in earlier.items() if trunk in trunks}
        wave = Wave(self.engine, self._check_stop)
        held: dict[_Trunk, Tree] = {}
        for trunk, group in groups:
            if wave.size() > _WAVE_TOKENS:
                wave.run()
                wave, held = Wave(self.engine, self._check_stop), {}
            tree = earlier.pop(trunk, None) or self._plant(trunk)
            held[trunk] = tree
            for job in group:
                job.input_tokens = tree.trunk + len(job.branch)
                self._check_length(job)
                wave.add(tree, job.branch, job.rows)
        wave.run()
        self._kept = {key: tree for key, tree in held.items() if tree.fed < _KEPT_NODES}

    def _by_trunk(self, jobs: Sequence[_Job]) -> Iterator[tuple[_Trunk, list[_Job]]]:
        groups: dict[_Trunk, list[_Job]] = defaultdict(list)
        for job in jobs:
            pictures = job.request.pictures
            text, job.branch = self.prompter.split(job.prompt, len(pictures))
            groups[text, pictures].append(job)
        for trunk, group in groups.items():
            group.sort(key=lambda job: job.branch)
            size = len(group) if trunk[1] else _TREE_REQUESTS
            for first in range(0, len(group), size):
                yield trunk, group[first : first + size]

    def _plant(self, trunk: _Trunk) -> Tree:
        self._check_stop()
        text, pictures = trunk
        return self.engine.plant(text, _images(pictures)) if pictures else Tree()

    def _check_length(self, job: _Job) -> None:
        room = self.engine.context
        if room and job.input_tokens + job.request.max_tokens > room:
            raise NoReplyError(
                f"A prompt of {job.input_tokens:,} tokens and its reply exceed the model's "
                f"{room:,}. Use fewer --shots, less --history, or no --image-splitting."
            )


def _images(pictures: Sequence[bytes]) -> list[Image.Image]:
    return [Image.fromarray(decode(png)) for png in pictures]
