"""What every registered game must do. A new game is tested here with no further work."""

from dataclasses import replace
from random import Random

import numpy as np
import pytest

import framebench
from framebench.capture.blocks import capture_block
from framebench.capture.machines import boot
from framebench.capture.moments import to_frame, to_moment
from framebench.capture.plan import Recipe
from framebench.capture.recipes import load_recipe, recipe_names
from framebench.capture.verifying import verify
from framebench.dataset.digest import frame_digest
from framebench.games.game import GAMES
from framebench.games.machine import Setup
from framebench.games.scene import DIRECTIONS
from framebench.tasks.catalog import load_tasks
from framebench.tasks.words import Lexicon
from tests.support.datasets import small_set

FRAMES = 4


@pytest.fixture(scope="module", params=[n for n in GAMES.names() if not GAMES.get(n).needs_rom])
def game(request):
    return GAMES.get(request.param)


@pytest.fixture(scope="module")
def machine(game):
    return boot(game, Setup())


@pytest.fixture(scope="module")
def dataset(game):
    return small_set(game.name, frames=FRAMES)


def test_it_has_a_recipe_with_a_digest(game):
    if game.words:
        pytest.skip("A game from another package keeps its recipe there.")
    recipes = [load_recipe(name) for name in recipe_names()]
    assert any(recipe.games == (game.name,) and recipe.digest for recipe in recipes)


def test_its_frames_are_well_formed(game, machine, dataset):
    width, height = game.size
    assert len(dataset) == FRAMES
    for frame in dataset:
        assert frame.game == game.name
        assert frame.picture().shape == (height, width, 3)
        assert len(frame.history) == len(machine.history)
        assert frame.player is not None
        assert tuple(move.action for move in frame.moves) == game.actions
        assert any(move.legal and move.survives for move in frame.moves)
        assert "motion" not in frame.unsettled or frame.history
        for thing in frame.objects:
            assert not thing.visible or (0 <= thing.x < width and 0 <= thing.y < height)
            assert not thing.visible or (thing.width > 0 and thing.height > 0)


def test_it_has_walls_and_pellets_only_if_it_is_a_maze(game, dataset):
    for frame in dataset:
        assert (frame.open_directions is not None) == game.is_maze
        if game.is_maze:
            legal = [m.action for m in frame.moves if m.legal and m.action in DIRECTIONS]
            assert tuple(legal) == frame.open_directions
            assert set(frame.pellet_directions or ()) <= set(frame.open_directions)


def test_it_has_words_for_its_actions_and_objects(game, dataset):
    words = Lexicon()[game.name]
    assert (words.title, tuple(words.actions)) == (game.title, game.actions)
    assert {thing.kind for frame in dataset for thing in frame.objects} <= {*words.objects}


def test_the_oracle_is_right_in_all_four_categories(game, machine, dataset):
    tasks = [*(task.name for task in load_tasks(game=game.name)), "atari-gpt"]
    history = min(len(machine.history), 1)
    scores = framebench.evaluate("oracle", dataset, tasks=tasks, history=history).summary.scores
    for free_text in (False, True):
        asked = [one for one in scores if one.task.startswith("atari-gpt") == free_text]
        categories = {one.category for one in asked}
        assert categories == {"visual", "spatial", "strategy", "identification"}
    assert {one.score.value for one in scores if one.score} == {1}


def test_its_frames_pass_verify(dataset):
    result = verify(dataset)
    assert (result.findings, result.checked) == ([], FRAMES)


def test_its_own_check_catches_a_misplaced_player_and_a_false_outcome(machine, dataset):
    moment = to_moment(next(iter(dataset)))
    scene = moment.labels.scene
    moved = scene.player._replace(x=scene.player.x + (12 if scene.player.x < 80 else -12))
    objects = tuple(moved if thing is scene.player else thing for thing in scene.objects)
    moves = tuple(move._replace(survives=not move.survives) for move in scene.moves)

    def disagreements(**changes):
        machine.draw(moment.replay)
        labels = moment.labels._replace(scene=replace(scene, **changes))
        return list(machine.check(moment._replace(labels=labels)))

    assert disagreements(objects=objects)
    assert disagreements(moves=moves)


def test_a_used_machine_captures_what_a_new_one_does(game, machine, dataset):
    machine.start(Random(5))
    recipe = Recipe(games=[game.name], frames=1)
    (again,) = capture_block(game, machine, recipe, recipe.blocks()[0])
    first = next(iter(dataset))
    assert (again.id, again.image, again.ram, again.moves) == (
        first.id,
        first.image,
        first.ram,
        first.moves,
    )


def test_asking_for_advice_and_labels_does_not_change_the_play(game, machine):
    def play(inquisitive):
        machine.start()
        rng = Random(1)
        for turn in range(12):
            before = machine.emulator.ram()
            action = machine.suggest(rng)
            assert machine.emulator.ram() == before
            machine.step(action, machine.stride)
            if inquisitive and turn % 6 == 5 and (moment := machine.label_present()):
                assert np.array_equal(moment.pictures[-1], machine.emulator.screen())
                assert frame_digest(to_frame(moment, id="met", episode="play"))
        return machine.emulator.ram(), machine.emulator.screen().tobytes()

    assert play(inquisitive=False) == play(inquisitive=True)
    assert not machine.over()
    assert isinstance(machine.score(), int)


def test_every_action_can_be_played(game, machine):
    outcomes, places = set(), set()
    for action in game.actions:
        machine.start()
        machine.step(action, 16)
        outcomes.add(machine.emulator.ram())
        places.add(machine.position())
    assert len(outcomes) > 1
    assert len(places) > 1 if game.is_maze else places == {None}
