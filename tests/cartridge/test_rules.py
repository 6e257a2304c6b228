"""Each rule of docs/cartridge.md, by playing the ROM in its built-in maze."""

import pytest

from framebench.games.maze_chase import memory
from framebench.games.maze_chase.maze import COLUMNS, PELLET, PILL, ROWS, cell_at, centre, index
from framebench.games.maze_chase.memory import (
    CLEARED,
    DYING,
    EDIBLE,
    EYES,
    GAME_OVER,
    HUNTING,
    LEAVING,
    PLAYING,
    READY,
    WAITING,
)
from tests.support.cartridge import Table, ghost

FAR_FOOD = {(1, 17): PELLET, (1, 16): PELLET}
RESTING = {"cell": (19, 1), "heading": "left"}


def test_she_goes_two_pixels_a_tick_unbidden_and_stops_at_a_wall():
    table = Table((19, 3), "left")
    assert table.play(ticks=5).now.player == (56 - 10, 312)
    assert table.play(ticks=20).now.player == centre((19, 1))


def test_a_turn_is_remembered_until_it_can_be_taken():
    table = Table((5, 6), "left").play("down").play(ticks=23)
    assert (table.now.player, table.now.heading) == (centre((5, 3)), "left")
    assert table.play(ticks=8).now.player == centre((6, 3))


def test_a_later_press_replaces_the_remembered_turn():
    table = Table((5, 4), "left").play("down").play("left").play(ticks=14)
    assert table.now.player == centre((5, 2))


def test_she_turns_back_at_once_between_cells():
    assert Table((19, 9), "left").play(ticks=2).play("right").now.player == (152 - 2, 312)


def test_the_door_is_a_wall_to_her():
    assert Table((7, 9), "left").play("down", 2).now.player == (152 - 4, 120)


@pytest.mark.parametrize(("start", "way", "end"), [(1, "left", 17), (17, "right", 1)])
def test_the_tunnel_wraps(start, way, end):
    assert Table((9, start), way).play(ticks=24).now.player == centre((9, end))


@pytest.mark.parametrize(("kind", "points"), [(PELLET, 10), (PILL, 50)])
def test_food_is_eaten_at_its_centre(kind, points):
    table = Table((19, 9), "left", food={(19, 8): kind, **FAR_FOOD}).play(ticks=7)
    assert (table.now.score, table["pellets_left"]) == (0, 3)
    table.play()
    assert (table.now.score, table["pellets_left"]) == (points, 2)
    assert not table.now.pellets[index((19, 8))]


@pytest.mark.parametrize(("before", "after"), [(90, 100), (99990, 100000), (999990, 0)])
def test_the_score_carries_in_decimal(before, after):
    assert Table((19, 9), "left", score=before).play(ticks=8).now.score == after


def test_ghosts_leave_the_house_one_by_one():
    table = Table(**RESTING, release_timer=30)
    for number, wait in enumerate((30, 120, 120, 120)):
        assert table.play(ticks=wait - 1).now.ghosts[number].state == WAITING
        states = [each.state for each in table.play().now.ghosts]
        assert states == [HUNTING] * number + [LEAVING] + [WAITING] * (3 - number)


def test_a_ghost_leaves_by_the_door_at_a_pixel_a_tick():
    table = Table(**RESTING, release_timer=1).play(ticks=47)
    assert table.ghost() == ghost((7, 9), "up", LEAVING, dy=1)
    assert table.play().ghost() == ghost((7, 9), "up", HUNTING)


@pytest.mark.parametrize(("chasing", "ticks"), [(0, 1200), (1, 420)])
def test_modes_alternate_on_a_schedule(chasing, ticks):
    table = Table(**RESTING, chasing=chasing, mode_timer=3).play(ticks=2)
    assert table["chasing"] == chasing
    assert (table.play()["chasing"], table["mode_timer"]) == (1 - chasing, ticks)


def test_a_switch_forces_one_step_back_even_at_a_junction():
    # From here red's corner lies up and to the right; left is the way it would never choose.
    red = {"red": ghost((5, 13), "right")}
    assert Table(**RESTING, ghosts=red).play().ghost().heading != "left"
    table = Table(**RESTING, ghosts=red, chasing=1, mode_timer=1).play()
    assert table.ghost() == ghost((5, 13), "left", dx=-1)
    assert table["ghost_reversing"] == 0


@pytest.mark.parametrize(
    ("name", "corner"),
    [("red", (0, 18)), ("pink", (0, 0)), ("cyan", (20, 18)), ("orange", (20, 0))],
)
def test_each_ghost_makes_for_its_corner(name, corner):
    no_walls = bytes(ROWS * COLUMNS)
    table = Table((0, 9), "up", maze=no_walls, ghosts={name: ghost((11, 9), "left")})
    assert corner in (cell_at(table.play(ticks=8).ghost(name).place) for _ in range(32))


@pytest.mark.parametrize(
    ("name", "player", "heading", "way"),
    [
        ("red", (5, 7), "right", "left"),
        ("red", (5, 11), "left", "right"),
        ("red", (3, 9), "left", "left"),  # a tie: left comes before right
        ("pink", (5, 7), "right", "right"),  # three cells ahead of her
        ("cyan", (5, 7), "left", "right"),  # three cells behind her
        ("orange", (5, 16), "left", "right"),  # seven cells off: at her
        ("orange", (5, 15), "left", "left"),  # six cells off: to its corner
    ],
)
def test_each_ghost_chases_its_own_target(name, player, heading, way):
    # It has come down to a tee, so the choice is left or right.
    table = Table(player, heading, ghosts={name: ghost((5, 9), "down")}, chasing=1)
    assert table.play().ghost(name).heading == way


def test_a_ghost_does_not_turn_back_for_her():
    table = Table((19, 5), "left", ghosts={"red": ghost((19, 9), "right")}, chasing=1)
    assert table.play(ticks=4).ghost().heading == "right"


def test_an_edible_ghost_takes_the_exit_farthest_from_her():
    table = Table((5, 5), "left", ghosts={"red": ghost((5, 9), "up", EDIBLE)}, pill_timer=99)
    assert table.play().ghost().heading == "right"


@pytest.mark.parametrize(
    ("start", "pixels"),
    [
        (ghost((19, 9), "right"), 6),
        (ghost((19, 9), "right", EDIBLE), 4),
        (ghost((9, 0), "right"), 4),  # in the tunnel
    ],
)
def test_speeds_by_state(start, pixels):
    table = Table((1, 1), "left", ghosts={"red": start}, pill_timer=99)
    assert table.play(ticks=4).ghost().place[0] - start.place[0] == pixels


def test_eyes_go_four_pixels_a_tick():
    table = Table(**RESTING, ghosts={"red": ghost((5, 9), "right", EYES, dx=1)})
    assert table.play(ticks=3).ghost().place[0] == 152 + 1 + 12


def test_a_pill_turns_hunters_round_and_edible_and_stops_the_schedule():
    ghosts = {"red": ghost((1, 2), "right"), "pink": ghost((5, 1), "right", EYES)}
    table = Table((19, 2), "left", food={(19, 1): PILL, **FAR_FOOD}, ghosts=ghosts).play(ticks=8)
    assert [each.state for each in table.now.ghosts] == [EDIBLE, EYES, WAITING, WAITING]
    assert (table.ghost().heading, table["pill_timer"]) == ("left", 360)
    schedule = table["mode_timer"]
    memory.poke(table.emulator, pill_timer=20)
    assert table.play(ticks=19).ghost().state == EDIBLE
    assert (table.play().ghost().state, table["mode_timer"]) == (HUNTING, schedule)
    assert table.play()["mode_timer"] == schedule - 1


def test_eaten_ghosts_are_worth_more_each_time_until_the_next_pill():
    line = {n: ghost((19, 4 + 2 * k), "left", EDIBLE) for k, n in enumerate(memory.GHOSTS)}
    table = Table((19, 2), "right", food={(19, 12): PILL, **FAR_FOOD}, ghosts=line, pill_timer=300)
    scores = [table.play().now.score for _ in range(80)]
    assert sorted(set(scores)) == [0, 200, 600, 1400, 3000, 3050]
    assert table["ghosts_eaten"] == 0


def test_eyes_are_harmless_go_home_and_come_out_hunting():
    table = Table(**RESTING, ghosts={"red": ghost((19, 1), "right", EYES)})
    seen = [table.play(ticks=2).ghost() for _ in range(100)]
    assert list(dict.fromkeys(each.state for each in seen)) == [EYES, LEAVING, HUNTING]
    assert cell_at(next(each for each in seen if each.state == LEAVING).place) == (9, 9)
    assert table.now.lives == 3


@pytest.mark.parametrize(("gap", "phase"), [(9, DYING), (10, PLAYING)])
def test_they_meet_within_ten_pixels_though_neither_moves(gap, phase):
    still = ghost((19, 1), "left", WAITING, dx=gap)
    assert Table(**RESTING, ghosts={"red": still}).play()["phase"] == phase


def test_they_meet_across_the_ends_of_the_tunnel():
    red = ghost((9, 18), "right", WAITING, dx=4)
    assert Table((9, 0), "left", ghosts={"red": red}).play()["phase"] == PLAYING
    assert Table((9, 0), "left", ghosts={"red": red}).play(ticks=2)["phase"] == DYING


def test_a_meeting_after_the_ghosts_move_counts_on_that_tick():
    table = Table(**RESTING, ghosts={"red": ghost((19, 1), "left", dx=10)}).play()
    assert (table["phase"], table.ghost().place[0]) == (DYING, 24 + 9)


def test_a_lost_life_skips_the_rest_of_the_tick():
    # She walks into red; pink is on top of her too, and would be eaten if the tick went on.
    ghosts = {"red": ghost((19, 9), "left", dx=-11), "pink": ghost((19, 9), "left", EDIBLE)}
    table = Table((19, 9), "left", ghosts=ghosts, pill_timer=99).play()
    assert (table["phase"], table.now.lives, table.now.score) == (DYING, 2, 0)
    assert table.now.ghosts[:2] == tuple(ghosts.values())


def arriving(kind, **more):
    """One tick short of food in (19, 8), with a hunter waiting just beyond it."""
    red = ghost((19, 8), "right", dx=-9)
    food = {(19, 8): kind, **more.pop("food", FAR_FOOD)}
    return Table((19, 9), "left", player=(138, 312), food=food, ghosts={"red": red}, **more)


def test_she_eats_before_she_meets():
    assert (arriving(PELLET).play().now.score, arriving(PELLET).play()["phase"]) == (10, DYING)
    assert (arriving(PILL).play().now.score, arriving(PILL).play()["phase"]) == (250, PLAYING)


def test_timers_run_before_she_meets():
    ghosts = {"red": ghost((19, 1), "left", EDIBLE, dx=5)}
    assert Table(**RESTING, ghosts=ghosts, pill_timer=1).play()["phase"] == DYING
    assert Table(**RESTING, ghosts=ghosts, pill_timer=2).play().now.score == 200


def test_the_last_pellet_skips_the_rest_of_the_tick_and_refills_the_maze():
    table = arriving(PELLET, food={})
    red = table.ghost()
    assert (table.play()["phase"], table.now.lives, table.ghost()) == (CLEARED, 3, red)
    table.play(ticks=60 + memory.REDRAW_FRAMES)
    assert (table["phase"], table.now.level, table.now.score) == (READY, 2, 10)
    assert table.now.pellets == bytes(kind if kind <= PILL else 0 for kind in table.now.maze)
    assert table["pellets_left"] == table.now.maze.count(PELLET) + 4


def test_a_new_life_starts_afresh_but_keeps_the_board():
    table = arriving(PELLET, chasing=1).play(ticks=60)
    assert table["phase"] == DYING
    now = table.play().now
    assert (table["phase"], now.player, now.lives) == (READY, centre((15, 9)), 2)
    assert (now.chasing, now.mode_timer, now.release_timer, table["pellets_left"]) == (
        0,
        420,
        30,
        2,
    )
    assert {each.state for each in now.ghosts} == {WAITING}
    assert table.play("right", 60).now.player == now.player
    assert table.play().now.player == (now.player[0] + 2, now.player[1])


def test_game_over_waits_for_start():
    table = arriving(PELLET, lives=1, level=4).play(ticks=61).play("left", 30)
    assert (table["phase"], table.now.lives, table.now.score) == (GAME_OVER, 0, 10)
    now = table.play("start").play(ticks=memory.REDRAW_FRAMES).now
    assert (table["phase"], now.lives, now.score, now.level) == (READY, 3, 0, 1)
    assert table["pellets_left"] > 100


def test_the_camera_follows_loosely_and_stops_at_the_maze_s_edge():
    table = Table((5, 9), "right")
    assert table.play(ticks=12).now.camera == (24, 0)
    assert table.play(ticks=4).now.camera == (32, 0)
    assert table.play(ticks=40).now.camera == (48, 0)
