"""Finding tasks by name or path, and carrying them inside a run."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from pydantic import BaseModel, ValidationError

from framebench.errors import InputError, unknown_name
from framebench.files.documents import read_text
from framebench.files.places import shipped
from framebench.registry import canonical
from framebench.tasks.rubric import Conversation, parse_rubric
from framebench.tasks.rubric_task import RubricTask
from framebench.tasks.task import Task
from framebench.tasks.words import Lexicon, Words

SCORING_VERSION = 1
"""Part of every digest. Raise it when a rule's verdict on some answer changes."""

_GHOST_TASKS = ("ghosts", "nearest-ghost")
_ORDER = (
    *("identify", "ghosts", "objects", "count", "locate", "nearest-ghost", "nearest-object"),
    *("open-directions", "pellets", "move"),
)


class _Pack(BaseModel):
    rubrics: list[str]
    words: dict[str, str]


def task_names() -> list[str]:
    """The shipped rubrics, in the order in which they are asked."""
    return [*_ORDER, *sorted(_shipped().keys() - _ORDER)]


def load_tasks(
    names_or_paths: Iterable[str | Path] | str | Path | None = None,
    game: str | Iterable[str] = "ms-pacman",
) -> list[Task]:
    """The tasks of these rubrics; for None, the closed questions that suit the game or games."""
    games = [game] if isinstance(game, str) else list(game)
    lexicon = Lexicon()
    if names_or_paths is None:
        suited = {name for each in games for name in _suited(lexicon[each])}
        names_or_paths = [name for name in _ORDER if name in suited]
    elif isinstance(names_or_paths, str | Path):
        names_or_paths = [names_or_paths]
    paths = dict.fromkeys(_find(str(name).strip()) for name in names_or_paths)
    return _build([(read_text(path), str(path)) for path in paths], lexicon, games)


def pack_tasks(tasks: Sequence[Task], games: Iterable[str]) -> dict[str, object]:
    """The rubrics and these games' words as plain JSON data, for `unpack_tasks`."""
    own = [task for task in tasks if isinstance(task, RubricTask)]
    if len(own) < len(tasks):
        raise InputError("Only tasks from rubric files can be stored. Load them with load_tasks.")
    lexicon = own[0].lexicon if own else Lexicon()
    return _Pack(
        rubrics=list(dict.fromkeys(task.source for task in own)),
        words={game: lexicon.source(game) for game in sorted(games)},
    ).model_dump()


def unpack_tasks(packed: Mapping[str, object]) -> list[Task]:
    """The tasks that were packed, whatever rubrics and games are installed here."""
    try:
        pack = _Pack.model_validate(packed)
    except ValidationError:
        raise InputError("The run's stored rubrics are damaged. Restore the run.") from None
    files = [(text, f"The run's rubric {i}") for i, text in enumerate(pack.rubrics, start=1)]
    return _build(files, Lexicon(pack.words), list(pack.words))


def _shipped() -> dict[str, Path]:
    return {path.stem: path for path in shipped("rubrics").glob("*.yaml")}


def _find(name: str) -> Path:
    known = _shipped()
    if canonical(name) in known:
        return known[canonical(name)]
    if name.lower().endswith((".yaml", ".yml")) or Path(name).name != name:
        return Path(name).expanduser()
    error = unknown_name("task", name, known)
    raise InputError(f"{error} Or give the path of a rubric's .yaml file.")


def _suited(words: Words) -> list[str]:
    names = ["identify", "locate", "move"]
    if "pellet" in words.objects:
        names += ["open-directions", "pellets"]
    if "ghost" in words.objects:
        return [*names, *_GHOST_TASKS]
    wanted = {
        "objects": len(words.optional_kinds) > 1,
        "count": words.counted is not None,
        "nearest-object": words.target is not None,
    }
    return names + [name for name, suits in wanted.items() if suits]


def _build(files: Sequence[tuple[str, str]], lexicon: Lexicon, games: Sequence[str]) -> list[Task]:
    words = [lexicon[game].model_dump(mode="json") for game in sorted(set(games))]
    tasks: list[Task] = []
    sources: dict[str, str] = {}
    for text, source in files:
        document = parse_rubric(text, source)
        content = [SCORING_VERSION, document.model_dump(mode="json", exclude={"summary"}), words]
        digest = hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
        if isinstance(document, Conversation):
            rubrics, conversation = document.turns, document.name
        else:
            rubrics, conversation = (document,), None
        for rubric in rubrics:
            if rubric.name in sources:
                raise InputError(
                    f"{sources[rubric.name]} and {source} both define a task named "
                    f"{rubric.name!r}. Change the 'name' in one of them."
                )
            sources[rubric.name] = source
            tasks.append(RubricTask(rubric, text, lexicon, digest, conversation))
    return tasks
