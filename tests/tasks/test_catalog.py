"""Loading rubrics, users' own included."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from framebench.errors import InputError
from framebench.files.places import shipped
from framebench.games.game import GAMES
from framebench.games.scene import Scene
from framebench.tasks.catalog import load_tasks, pack_tasks, unpack_tasks

SCENE = Scene(game="ms-pacman", maze=0, open_directions=("up", "left"))
OWN = (
    "name: terse\nrule: move\nlabel: Step\nquestion: 'Pick {actions}. Write STEP: and the move.'\n"
)


def rubric(text, encoding="utf-8"):
    path = Path("own.yaml")
    path.write_bytes(text.encode(encoding))
    return path


def names(*arguments, **options):
    return [task.name for task in load_tasks(*arguments, **options)]


def test_default_tasks_suit_the_games():
    assert names() == [
        *("identify", "ghosts", "locate", "nearest-ghost", "open-directions", "pellets", "move")
    ]
    assert names(game="pong") == ["identify", "objects", "locate", "nearest-object", "move"]
    assert set(names(game=["pong", "ms-pacman"])) == {*names(), *names(game="pong")}


def test_names_match_in_any_case_and_count_once():
    assert names([" Open_Directions", "MOVE", "move"]) == ["open-directions", "move"]
    with pytest.raises(InputError, match="Did you mean 'move'"):
        load_tasks(["mvoe"])


def test_a_built_in_name_cannot_be_given_to_another_rule():
    with pytest.raises(InputError, match="'move' is the name of a built-in task"):
        load_tasks([rubric("name: move\nrule: locate\nquestion: Where?\n")])


def test_a_label_is_never_a_direction():
    with pytest.raises(InputError, match="could be read as the answer"):
        load_tasks([rubric(OWN.replace("Step", "Right move"))])


def test_atari_gpt_is_one_conversation_in_four_categories():
    tasks = load_tasks(["atari-gpt"])
    assert {task.conversation for task in tasks} == {"atari-gpt"}
    assert [t.category for t in tasks] == ["visual", "spatial", "strategy", "identification"]


def test_a_users_rubric_is_asked_and_read_and_outlives_its_file():
    path = rubric(OWN)
    (task,) = load_tasks([path])
    packed = json.loads(json.dumps(pack_tasks([task], ["ms-pacman"])))
    path.unlink()
    (restored,) = unpack_tasks(packed)
    assert restored.digest == task.digest
    assert restored.question(SCENE, "json").text.startswith("Pick up, down, left or right.")
    assert restored.read("STEP: left", "stop", "ms-pacman") == ("ok", "left")


def test_the_digest_follows_the_wording_not_the_encoding():
    def digest(*arguments):
        return load_tasks([rubric(*arguments)])[0].digest

    assert digest(OWN.replace("\n", "\r\n").replace("rule", "RULE"), "utf-16") == digest(OWN)
    assert digest(OWN.replace("Pick", "Choose")) != digest(OWN)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("rule: move", "rule: mvoe", "line 2: rule: Unknown rule 'mvoe'. Did you mean 'move'"),
        ("{actions}", "{action}", "line 4: question: Unknown placeholder 'action'"),
        ("{actions}", "{actions.__class__}", "line 4: question: Unknown placeholder"),
        ("{actions}", "{0}", "line 4: question: Unknown placeholder"),
        ("label: Step", "lable: Step", "line 3: unknown key 'lable'"),
        ("label: Step", "label: (.*)", "line 3: label: use one to three plain words"),
        ("label: Step", "max_tokens: 0", "line 3: max_tokens"),
        ("label: Step", "styles: {xml: a}", "line 3: styles"),
        ("terse", "../terse", "line 1: name"),
    ],
)
def test_a_bad_rubric_names_file_line_and_cause(old, new, message):
    with pytest.raises(InputError) as error:
        load_tasks([rubric(OWN.replace(old, new))])
    assert str(error.value).startswith(f"own.yaml, {message}")


def test_a_copy_needs_its_own_name_beside_the_original():
    copy = rubric((shipped("rubrics") / "move.yaml").read_text())
    assert names([copy]) == ["move"]
    with pytest.raises(InputError, match="both define a task named 'move'"):
        load_tasks(["move", copy])


def test_a_plugin_game_brings_its_words_and_a_run_keeps_them(monkeypatch):
    words = rubric(
        "title: Hopper\ndescription: A toad.\nobjects: {player: {one: toad}}\n"
        "actions: {up: {}, duck: {synonyms: [crouch]}}\n"
    )
    game = replace(GAMES.get("ms-pacman"), name="hopper", words=words)
    with monkeypatch.context() as patch:
        patch.setitem(GAMES._items, "hopper", game)
        packed = pack_tasks(load_tasks(["move", "identify"], game="hopper"), ["hopper"])
    move, identify = unpack_tasks(packed)
    assert move.read("The toad should crouch.", "stop", "hopper").answer == "duck"
    assert identify.read("This is Hopper.", "stop", "hopper").answer == "hopper"


def test_damaged_stored_rubrics_are_refused():
    with pytest.raises(InputError, match="damaged"):
        unpack_tasks({"rubrics": 3})
