"""The cartridge's art, and its conversion to the SNES's planar tiles.

A drawing is rows of characters: a digit is a colour of its palette and a dot is transparent.
"""

Drawing = list[str]
Colour = tuple[int, int, int]

# Five bits a channel.
WHITE, INK = (31, 31, 31), (2, 3, 14)
BAR_COLOURS = [(3, 3, 7), (22, 24, 28), (8, 27, 13)]  # ground, letters, hearts
MAZE_COLOURS = [(28, 4, 28), WHITE, (14, 16, 20)]  # walls, pellets, door
SPRITE_COLOURS = {  # body, whites or face, pupils
    "player": [(31, 28, 0), WHITE, (12, 7, 0)],
    "red": [(31, 3, 3), WHITE, INK],
    "pink": [(31, 20, 25), WHITE, INK],
    "cyan": [(0, 28, 30), WHITE, INK],
    "orange": [(31, 17, 2), WHITE, INK],
    "edible": [(5, 8, 31), (31, 26, 20), INK],
    "fading": [(19, 21, 31), INK, INK],
}


def drawings(sheet: str) -> list[Drawing]:
    """The drawings that stand side by side in `sheet`."""
    rows = [line.split() for line in sheet.strip().splitlines()]
    return [list(drawing) for drawing in zip(*rows, strict=True)]


# The top left quarter of a cell; the console mirrors it for the other three.
BLANK, PELLET, PILL, DOOR, CORNER, ACROSS, UPRIGHT, NOOK = drawings("""
    ........ ........ ........ ........ ........ ........ ..11.... ..11....
    ........ ........ ........ ........ ........ ........ ..11.... .111....
    ........ ........ ........ ........ .....111 11111111 ..11.... 111.....
    ........ ........ ......22 ........ ...11111 11111111 ..11.... 11......
    ........ ........ ....2222 ........ ...11... ........ ..11.... ........
    ........ ........ ....2222 ........ ..11.... ........ ..11.... ........
    ........ ......22 ...22222 ........ ..11.... ........ ..11.... ........
    ........ ......22 ...22222 33333333 ..11.... ........ ..11.... ........
""")
# By the walls that touch the quarter: 1 beside it, 2 above it, 4 diagonally.
WALLS = [CORNER, ACROSS, UPRIGHT, NOOK, CORNER, ACROSS, UPRIGHT, BLANK]

LETTERS = "0123456789!ACDEGHILMOPRSTUVY"
GLYPHS = drawings("""
    .2222. ..22.. .2222. 22222. 22.22. 222222 .2222. 222222 .2222. .2222. ..22..
    22..22 .222.. 22..22 ....22 22.22. 22.... 22.... ....22 22..22 22..22 ..22..
    22..22 ..22.. ...22. ..222. 22.22. 22222. 22222. ...22. .2222. 22..22 ..22..
    22..22 ..22.. ..22.. ....22 222222 ....22 22..22 ..22.. 22..22 .22222 ..22..
    22..22 ..22.. .22... ....22 ...22. ....22 22..22 ..22.. 22..22 ....22 ......
    .2222. 222222 222222 22222. ...22. 22222. .2222. ..22.. .2222. .2222. ..22..
""") + drawings("""
    .2222. .22222 22222. 222222 .22222 22..22 222222 22.... 2....2 .2222. 22222.
    22..22 22.... 22..22 22.... 22.... 22..22 ..22.. 22.... 22..22 22..22 22..22
    22..22 22.... 22..22 22222. 22.222 222222 ..22.. 22.... 222222 22..22 22..22
    222222 22.... 22..22 22.... 22..22 22..22 ..22.. 22.... 222222 22..22 22222.
    22..22 22.... 22..22 22.... 22..22 22..22 ..22.. 22.... 22..22 22..22 22....
    22..22 .22222 22222. 222222 .22222 22..22 222222 222222 22..22 .2222. 22....
""") + drawings("""
    22222. .22222 222222 22..22 22..22 22..22
    22..22 22.... ..22.. 22..22 22..22 22..22
    22..22 .2222. ..22.. 22..22 22..22 .2222.
    22222. ....22 ..22.. 22..22 22..22 ..22..
    22.22. ....22 ..22.. 22..22 .2222. ..22..
    22..22 22222. ..22.. .2222. ..22.. ..22..
""")  # fmt: skip
HEART = [".33.33.", "3333333", "3333333", ".33333.", "..333..", "...3..."]

# Facing right: jaws shut, ajar and wide; then two stages of bursting.
*PLAYER, BURST, SPARKS = drawings("""
    ....111111.... ....111111.... ....1111111... .............. ......11......
    ..1111111111.. ..1111111111.. ..11111111111. .............. .1....11....1.
    .111111111111. .111113311111. .1111331111111 ......11...... ..1........1..
    .111113311111. .1111133111111 .1111331111111 ...1..11..1... ..............
    11111133111111 11111111111111 1111111111.11. ....111111.... ..............
    11111111111111 11111111111111 11111111...... ....111111.... ..............
    11111111111111 11111111...1.. 111111........ ..1111..1111.. 11..........11
    11111113333333 1111111....... 111111........ ..1111..1111.. 11..........11
    11111111111111 11111111.1.... 111111........ ....111111.... ..............
    11111111111111 11111111111111 1111111....... ....111111.... ..............
    .111111111111. .111111111111. .1111111.11.11 ...1..11..1... ..............
    .111111111111. .111111111111. .1111111111111 ......11...... ..1........1..
    ..1111111111.. ..1111111111.. ..11111111111. .............. .1....11....1.
    ....111111.... ....111111.... ....1111111... .............. ......11......
""")
*BODIES, WHITES, FRIGHT = drawings("""
    .1..........1. .1..........1. .............. ..............
    .11..1111..11. .11..1111..11. .............. ..............
    .111111111111. .111111111111. .............. ..............
    .111111111111. .111111111111. ..2222..2222.. ..............
    11111111111111 11111111111111 ..2222..2222.. ...2......2...
    11111111111111 11111111111111 ..2222..2222.. ...22....22...
    11111111111111 11111111111111 ..2222..2222.. ...22....22...
    11111111111111 11111111111111 .............. ..............
    11111111111111 11111111111111 .............. ......22......
    11111111111111 11111111111111 .............. .....2..2.....
    11111111111111 11111111111111 .............. ......22......
    11111111111111 11111111111111 .............. ..............
    111.111111.111 .1111.11.1111. .............. ..............
    11...1111...11 ..11..11..11.. .............. ..............
""")
PUPILS = ["33....33", "33....33"]
PUPIL_PLACES = [(3, 3), (3, 5), (2, 4), (4, 4)]  # up, down, left, right


def lay(top: Drawing, under: Drawing, x: int = 0, y: int = 0) -> Drawing:
    """`under` with `top` drawn over it, its corner at (x, y)."""
    rows = [list(row) for row in under]
    for down, row in enumerate(top):
        for across, mark in enumerate(row):
            if mark != ".":
                rows[y + down][x + across] = mark
    return ["".join(row) for row in rows]


def planar(tile: Drawing, planes: int) -> bytes:
    """An 8x8 tile as the PPU reads it: bit planes in pairs, interleaved by row."""
    rows = [[int(mark) for mark in row.replace(".", "0")] for row in tile]
    return bytes(
        sum((colour >> plane & 1) << (7 - x) for x, colour in enumerate(row))
        for pair in range(0, planes, 2)
        for row in rows
        for plane in (pair, pair + 1)
    )


def _on_bar(glyph: Drawing) -> Drawing:
    return lay(glyph, ["1" * 8] * 8, 1, 1)


EYES = [lay(PUPILS, WHITES, x, y) for x, y in PUPIL_PLACES]
TILES = {
    "blank": [BLANK],
    "pellet": [PELLET],
    "pill": [PILL],
    "door": [DOOR],
    "wall": WALLS,
    "heart": [_on_bar(HEART)],
}
SHAPES = {
    "player_right": PLAYER,
    "player_down": [["".join(row) for row in zip(*shape, strict=True)] for shape in PLAYER],
    "burst": [BURST, SPARKS],
    "ghost": [lay(eyes, body) for body in BODIES for eyes in EYES],
    "edible": [lay(FRIGHT, body) for body in BODIES],
    "eyes": EYES,
}


def tiles() -> bytes:
    """The background tiles, four colours each. A letter's tile has its ASCII number."""
    sheet = [tile for group in TILES.values() for tile in group]
    font = dict(zip(LETTERS, GLYPHS, strict=True))
    sheet += [_on_bar(font.get(chr(code), [])) for code in range(len(sheet), ord("Z") + 1)]
    return b"".join(planar(tile, 2) for tile in sheet)


def sprites() -> bytes:
    """The 16x16 sprites, eight to a band of a sheet that is 16 tiles wide."""
    shapes = [lay(shape, ["." * 16] * 16, 1, 1) for group in SHAPES.values() for shape in group]
    shapes += [["." * 16] * 16] * (-len(shapes) % 8)
    return b"".join(
        planar([row[x : x + 8] for row in shape[y : y + 8]], 4)
        for band in range(0, len(shapes), 8)
        for y in (0, 8)
        for shape in shapes[band : band + 8]
        for x in (0, 8)
    )


def palette() -> bytes:
    """All 256 colours. In mode 0, layer 2's start at 32; sprites' start at 128."""
    colours: list[Colour] = [(0, 0, 0)] * 256
    starts = [0, 32, *range(128, 256, 16)]
    groups = [BAR_COLOURS, MAZE_COLOURS, *SPRITE_COLOURS.values()]
    for start, group in zip(starts, groups, strict=False):
        colours[start + 1 : start + 4] = group
    return b"".join((r | g << 5 | b << 10).to_bytes(2, "little") for r, g, b in colours)


def header() -> str:
    """`art.h`: the number of each group's first tile or shape, and of each sprite palette."""
    numbers = {f"palette_{name}": index for index, name in enumerate(SPRITE_COLOURS)}
    for prefix, groups in (("tile", TILES), ("shape", SHAPES)):
        first = 0
        for name, group in groups.items():
            numbers[f"{prefix}_{name}"] = first
            first += len(group)
    return "".join(f"#define {name.upper()} {number}\n" for name, number in numbers.items())
