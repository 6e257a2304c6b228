import pytest
from hypothesis import given
from hypothesis import strategies as st

from framebench.errors import InputError
from framebench.files.places import shipped
from framebench.games.snes.profile import (
    PelletGrid,
    Value,
    dump_profile,
    load_profile,
    parse_profile,
    profile_names,
)

HEAD = "format: 1\ntitle: Test\n"


@pytest.mark.parametrize("name", profile_names())
def test_a_shipped_profile_survives_being_written_out(name):
    profile = load_profile(name)
    assert parse_profile(dump_profile(profile)) == profile


def test_a_fixed_camera_survives_being_written_out():
    profile = parse_profile(HEAD + "camera: Fixed\nplayer: {x: 10, y: 0x10, colours: ['001100']}")
    assert profile.camera is not None
    assert parse_profile(dump_profile(profile)) == profile


def test_what_is_known_of_ms_pacman_is_marked_untried():
    profile, ram = load_profile("SNES-Ms-Pacman"), bytearray(0x400)
    ram[0x28C], ram[0x2A2:0x2A5] = 2, b"\x50\x34\x12"
    assert (profile.status, profile.player) == ("untried", None)
    assert (profile.lives.read(ram), profile.score.read(ram)) == (2, 123450)


@pytest.mark.parametrize(
    ("fields", "number"),
    [
        ({}, 0x91),
        ({"bytes": 2}, 0x0291),
        ({"bytes": 2, "order": "big"}, 0x9102),
        ({"high": 3}, 0x0491),
        ({"encoding": "signed"}, 0x91 - 256),
        ({"encoding": "signed", "bytes": 2}, 0x0291),
        ({"encoding": "bcd", "bytes": 2}, 291),
        ({"encoding": "digits", "bytes": 3, "order": "big"}, 123),
        ({"mask": 0xF0, "scale": 1 / 16, "offset": -0.5}, 8.5),
    ],
)
def test_a_value_is_decoded(fields, number):
    assert Value(address=0, **fields).read(b"\x91\x02\x03\x04") == number


@given(
    st.sampled_from(["bytes", "high-bit-first", "low-bit-first"]),
    st.integers(1, 3),
    st.integers(0, 9),
    st.sets(st.tuples(st.integers(0, 3), st.integers(0, 10))),
)
def test_a_grid_gives_back_the_cells_packed_into_it(packing, step, gap, cells):
    row_step = 11 * step + gap
    layout = {"packing": packing, "cell_step": step, "row_step": row_step}
    grid = PelletGrid(address=2, rows=4, columns=11, first=(0, 0), pitch=(8, 8), **layout)
    ram = bytearray(grid.end)
    for row, column in cells:
        at = row * row_step + column * step
        if packing == "bytes":
            ram[2 + at] = 1
        else:
            ram[2 + at // 8] |= 1 << at % 8 if packing == "low-bit-first" else 0x80 >> at % 8
    assert {(r, c) for r in range(4) for c in range(11) if grid.cell(ram, r, c)} == cells


@pytest.mark.parametrize("address", ["0x28C", "$028c", "652", "0x7E028C", "$7E028C"])
def test_an_address_can_be_written_as_cheat_lists_do(address):
    assert parse_profile(f"{HEAD}lives: {address}").lives.address == 0x28C


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (HEAD + "lives: 0300", "line 3.*may be hexadecimal"),
        (HEAD + "lives: 7E028C", "may be hexadecimal"),
        (HEAD + "lives: 0x20000", "not in WRAM"),
        (HEAD + "score: {address: 0x1FFFF, bytes: 2}", "past the end of WRAM"),
        (HEAD + "score: {address: 1, scale: nan}", "score.scale"),
        (HEAD + "playr: {x: 1, y: 2}", "Did you mean 'player'"),
        (HEAD + "player: {x: 1}", "player.y.*required"),
        (HEAD + "player: {x: 1, y: 2, colours: [yellow]}", "not a colour"),
        (HEAD + "ghosts: [{name: a, x: 1, y: 2}, {name: A, x: 3, y: 4}]", "one name"),
        (HEAD + "start: [{hold: fire}]", "buttons joined by hyphens"),
        (HEAD + "camera: moving", "should be .fixed., or give x and y"),
        (HEAD + "view: {top: 224}", "top less than bottom"),
        ("format: 2\nnew_key: 1", "Upgrade framebench"),
    ],
)
def test_a_mistake_is_explained(text, words):
    with pytest.raises(InputError, match=words):
        parse_profile(text)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_profile_saved_on_windows_in_capitals_reads_the_same(tmp_path, encoding):
    text = (shipped("profiles") / "maze-chase.yaml").read_text().upper()
    (tmp_path / "mine.yaml").write_bytes(text.replace("\n", "  \r\n").encode(encoding))
    expected = load_profile("maze-chase").model_copy(update={"title": "MAZE CHASE"})
    assert load_profile(tmp_path / "mine.yaml") == expected


def test_an_unknown_name_gets_the_closest():
    with pytest.raises(InputError, match="Did you mean 'maze-chase'"):
        load_profile("maze-chas")
