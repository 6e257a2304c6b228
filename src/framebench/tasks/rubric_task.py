"""The task that a rubric defines: its wording, joined to a rule and to each game's words."""

import copy
import json
from collections.abc import Mapping, Sequence
from functools import lru_cache

from framebench.games.scene import Scene
from framebench.tasks.reading.sentences import is_refusal, split_reply
from framebench.tasks.rubric import Rubric, fill
from framebench.tasks.rules import RULES
from framebench.tasks.rules.rule import listed
from framebench.tasks.rules.sides import SIDES, side_name
from framebench.tasks.task import Answer, Finish, Question, Reading, Style
from framebench.tasks.words import Lexicon, Words

_SHORT_REPLY = 120


class RubricTask:
    """Implements `Task`. `source` is the text of the file that the rubric came from."""

    def __init__(
        self, rubric: Rubric, source: str, lexicon: Lexicon, digest: str, conversation: str | None
    ) -> None:
        self.rubric = rubric
        self.source = source
        self.lexicon = lexicon
        self.rule = RULES[rubric.rule](lexicon, rubric.label)
        self.name = rubric.name
        self.kind = rubric.kind
        self.summary = rubric.summary
        self.category = rubric.category or self.rule.category
        self.metrics = self.rule.metrics
        self.conversation = conversation
        self.digest = digest
        self._questions: dict[tuple[str, int | None, Style, bool], Question] = {}
        self._candidates: dict[str, tuple[Answer, ...]] = {}
        self._read_short = lru_cache(maxsize=1024)(self._read)

    def question(self, scene: Scene, style: Style, history: int = 0) -> Question | None:
        asked = self.rule.asks(scene, history)
        return self.wording(scene.game, scene.maze, style) if asked else None

    def wording(self, game: str, maze: int | None, style: Style, in_play: bool = False) -> Question:
        key = (game, maze, style, in_play)
        if key not in self._questions:
            self._questions[key] = self._word(*key)
        return self._questions[key]

    def read(self, reply: str, finish: Finish, game: str) -> Reading:
        if len(reply) > _SHORT_REPLY:
            return self._read(reply, finish, game)
        # Short replies recur by the thousand. The copy keeps a caller from changing the memo.
        status, answer = self._read_short(reply, finish, game)
        return Reading(status, answer if isinstance(answer, str) else copy.deepcopy(answer))

    def _read(self, reply: str, finish: Finish, game: str) -> Reading:
        if finish == "refusal":
            return Reading("refused")
        sentences = split_reply(reply, cut=finish == "length")
        answer = self.rule.read(sentences, finish == "length", game)
        if answer is not None:
            return Reading("ok", answer)
        if finish == "length":
            return Reading("truncated")
        return Reading("refused" if is_refusal(sentences) else "unparsed")

    def score(self, answer: Answer | None, scene: Scene, history: int = 0) -> Mapping[str, bool]:
        return self.rule.score([answer], scene, history)[0]

    def score_candidates(self, scene: Scene, history: int = 0) -> Sequence[Mapping[str, bool]]:
        return self.rule.score(self.candidates(scene.game), scene, history)

    def chance(self, scene: Scene, history: int = 0) -> Mapping[str, float]:
        scores = self.score_candidates(scene, history)
        return {name: sum(score[name] for score in scores) / len(scores) for name in scores[0]}

    def candidates(self, game: str) -> tuple[Answer, ...]:
        if game not in self._candidates:
            self._candidates[game] = self.rule.candidates(game)
        return self._candidates[game]

    def truth(self, scene: Scene) -> Answer | None:
        return self.rule.truth(scene)

    def accepted(self, scene: Scene) -> tuple[Answer, ...]:
        truth = self.truth(scene)
        if truth is None:
            return ()
        answers = list(self.candidates(scene.game))
        if truth not in answers:
            answers.append(truth)
        scores = self.rule.score(answers, scene, history=1)
        return tuple(a for a, s in zip(answers, scores, strict=True) if s.get(self.metrics[0]))

    def write(self, answer: Answer, style: Style, game: str) -> str:
        if style == "free-form" or not self.rule.closed:
            return self.rule.say(answer, game)
        fields = self.rule.fields(answer, game)
        if style == "json":
            return json.dumps(fields)
        return "\n".join(f"{label.upper()}: {listed(value)}" for label, value in fields.items())

    def describe(self, answer: Answer, game: str) -> str:
        return self.rule.describe(answer, game)

    def _word(self, game: str, maze: int | None, style: Style, in_play: bool) -> Question:
        words = self.lexicon[game]
        described = self.rubric.describe_game and self.rule.may_describe_game
        template = f"{self.rubric.question}\n{self.rubric.styles.get(style, '')}".strip()
        closed = self.candidates(game) if self.rule.closed else ()
        return Question(
            context=words.context(maze, in_play) if described else "",
            text=fill(template, _placeholders(words)),
            max_tokens=self.rubric.max_tokens,
            options=tuple(self.write(answer, style, game) for answer in closed),
        )


def _placeholders(words: Words) -> dict[str, str]:
    """Lists end in "or", which the readers never take for an answer when a model echoes them."""
    explained = [
        f"{action} ({entry.means})" if entry.means else action
        for action, entry in words.actions.items()
    ]
    things = words.objects
    axis = words.target.axis if words.target else "both"
    return {
        "actions": listed(explained, "or"),
        "controls": listed(list(words.actions), "or"),
        "pellet": things["pellet"].one if "pellet" in things else "pellet",
        "kinds": listed([things[kind].one for kind in words.optional_kinds], "or"),
        "counted": things[words.counted].plural if words.counted else "enemies",
        "target": things[words.target.kind].one if words.target else "enemy",
        "sides": listed([side_name(side) for side in SIDES[axis]], "or"),
    }
