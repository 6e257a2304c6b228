"""A task as a user writes it: a question in three styles, and the rule that scores it."""

import re
from collections.abc import Mapping
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, StringConstraints, field_validator, model_validator

from framebench.errors import unknown_name
from framebench.files.documents import AnyCase, Document, Name, parse_document
from framebench.games.scene import DIRECTIONS
from framebench.tasks.rules import RULES
from framebench.tasks.task import Category, Style

PLACEHOLDERS = ("actions", "controls", "pellet", "kinds", "counted", "target", "sides")

# Every other rule has the name of its built-in task.
_KINDS = {
    "describe-objects": "atari-gpt-visual",
    "describe-places": "atari-gpt-spatial",
    "harmless-move": "atari-gpt-strategy",
}
# Braces that hold quotes are JSON, and stay as they are.
_PLACEHOLDER = re.compile(r"\{ *([A-Za-z_0-9][^{}\"'\n]{0,80}?) *\}")


def fill(template: str, values: Mapping[str, str]) -> str:
    """`template` with each placeholder looked up by name. Nothing in it is evaluated."""
    return _PLACEHOLDER.sub(lambda match: values[match[1].lower()], template)


def _known_placeholders(template: str) -> str:
    for name in _PLACEHOLDER.findall(template):
        if name.lower() not in PLACEHOLDERS:
            raise ValueError(str(unknown_name("placeholder", name, PLACEHOLDERS)))
    return template


def _plain_name(name: str) -> str:
    if not re.fullmatch(r"[a-z0-9][a-z0-9-]{0,63}", name):
        raise ValueError(f"use up to 64 letters, digits and hyphens, not {name[:80]!r}.")
    return name


def _plain_label(label: str) -> str:
    if not re.fullmatch(r"[A-Za-z]{2,20}([ _][A-Za-z]{1,20}){0,2}", label):
        raise ValueError(f"use one to three plain words with no colon, not {label[:80]!r}.")
    words = label.lower().replace("_", " ")
    if not set(words.split()).isdisjoint(DIRECTIONS):
        raise ValueError(f"a direction in {label!r} could be read as the answer. Use another word.")
    return words


Template = Annotated[
    str, StringConstraints(min_length=1, max_length=8000), AfterValidator(_known_placeholders)
]
TaskName = Annotated[Name, AfterValidator(_plain_name)]


class Rubric(Document):
    """One task. docs/tasks.md describes the keys."""

    format: Literal["1"] = "1"
    name: TaskName
    summary: str = ""
    rule: Name
    category: Annotated[Category, AnyCase] | None = None
    describe_game: bool = True
    question: Template
    styles: dict[Annotated[Style, AnyCase], Template] = Field(default_factory=dict)
    label: Annotated[str, AfterValidator(_plain_label)] | None = None
    max_tokens: int = Field(default=1024, ge=1, le=100_000)

    @field_validator("rule")
    @classmethod
    def _known_rule(cls, rule: str) -> str:
        if rule not in RULES:
            raise ValueError(str(unknown_name("rule", rule, RULES)))
        return rule

    @model_validator(mode="after")
    def _name_suits_rule(self) -> Self:
        if self.name != self.kind and self.name in {_KINDS.get(rule, rule) for rule in RULES}:
            raise ValueError(
                f"{self.name!r} is the name of a built-in task with another rule. Change 'name'."
            )
        return self

    @property
    def kind(self) -> str:
        """The built-in task that has this rule."""
        return _KINDS.get(self.rule, self.rule)


class Conversation(Document):
    """Tasks that are asked in order, each with the earlier replies in view."""

    format: Literal["1"] = "1"
    name: TaskName
    summary: str = ""
    turns: tuple[Rubric, ...] = Field(min_length=1, max_length=16)

    @model_validator(mode="after")
    def _turns_differ(self) -> Self:
        if len({turn.name for turn in self.turns}) < len(self.turns):
            raise ValueError("two turns have the same name. Rename one.")
        return self


def parse_rubric(text: str, source: str) -> Rubric | Conversation:
    """The text of a rubric file; `source` names it in errors."""
    if re.search(r"^ *[\"']?turns[\"']? *:", text, re.I | re.M):
        return parse_document(text, Conversation, source)
    return parse_document(text, Rubric, source)
