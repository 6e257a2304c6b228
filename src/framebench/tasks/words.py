"""A game's words: what prompts call things, and what replies may call them."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from framebench.files.documents import AnyCase, Document, Name, parse_document, read_text
from framebench.files.places import shipped
from framebench.games.game import GAMES
from framebench.games.scene import DIRECTIONS

Phrase = Annotated[str, StringConstraints(pattern=r"[^\W_]", max_length=80)]
Phrases = Annotated[tuple[Phrase, ...], Field(max_length=200)]


class ObjectWords(Document):
    """The words for one `kind` of object."""

    one: Phrase
    many: Phrase | None = None
    synonyms: Phrases = ()
    names: dict[Name, Phrases] = Field(default_factory=dict, max_length=6)
    also_scenery: bool = False

    @property
    def plural(self) -> str:
        return self.many or f"{self.one}s"

    @property
    def spellings(self) -> tuple[str, ...]:
        return (self.one, self.plural, *self.synonyms)


class ActionWords(Document):
    means: str | None = None
    synonyms: Phrases = ()


class Target(Document):
    kind: Name
    axis: Annotated[Literal["both", "horizontal", "vertical"], AnyCase] = "both"


class Words(Document):
    """The file `rubrics/games/<game>.yaml`."""

    format: Literal["1"] = "1"
    title: Phrase | None = None
    aliases: Phrases = ()
    relatives: Phrases = ()
    original: bool = False
    description: str
    timing: str = ""
    """What one move does in a captured frame. In play a move is as long as the protocol says."""
    mazes: dict[int, str] = Field(default_factory=dict)
    objects: dict[Name, ObjectWords] = Field(max_length=12)
    scenery: Phrases = ()
    counted: Name | None = None
    target: Target | None = None
    actions: dict[Name, ActionWords] = Field(min_length=2, max_length=32)

    @model_validator(mode="after")
    def _kinds_have_words(self) -> Self:
        for kind in ("player", self.counted, self.target and self.target.kind):
            if isinstance(kind, str) and kind not in self.objects:
                raise ValueError(f"'objects' has no entry for the kind {kind!r}. Add one.")
        return self

    @property
    def optional_kinds(self) -> list[str]:
        """The kinds whose presence a model can be asked about: all but the player and scenery."""
        return [
            kind
            for kind, entry in self.objects.items()
            if kind != "player" and not entry.also_scenery
        ]

    def context(self, maze: int | None, in_play: bool = False) -> str:
        """The description, with the colours of this maze."""
        colours = "" if maze is None else self.mazes.get(maze, "")
        return " ".join(filter(None, (self.description, "" if in_play else self.timing, colours)))


class Lexicon:
    """The words of every game: those given as YAML by game, or else the installed ones."""

    def __init__(self, given: Mapping[str, str] | None = None) -> None:
        self._sources = dict(given or {})

    def __getitem__(self, game: str) -> Words:
        return _parsed(self.source(game), f"The words of {game!r}")

    def source(self, game: str) -> str:
        if game not in self._sources:
            self._sources[game] = _installed(game)
        return self._sources[game]

    def games(self, including: str) -> list[str]:
        """The games that ship with words, and this one."""
        return sorted({*_shipped_files(), including})


@cache
def _shipped_files() -> dict[str, Path]:
    return {path.stem: path for path in (shipped("rubrics") / "games").glob("*.yaml")}


@cache
def _parsed(text: str, source: str) -> Words:
    return parse_document(text, Words, source)


def _installed(name: str) -> str:
    """The text of a game's own file, checked here so that an error names it; or neutral words."""
    path = _shipped_files().get(name)
    actions: tuple[str, ...] = DIRECTIONS
    if path is None and name in GAMES.names():
        game = GAMES.get(name)
        path, actions = game.words, game.actions
    if path is None:
        neutral = read_text(shipped("rubrics") / "shared" / "unknown-game.yaml")
        return neutral + "actions:\n" + "".join(f"  {action}: {{}}\n" for action in actions)
    text = read_text(path)
    _parsed(text, str(path))
    return text
