"""A contact sheet: frames with their labels drawn on top."""

import io
import textwrap
from collections.abc import Sequence

from PIL import Image, ImageDraw, ImageFont

from framebench.dataset.frame import Frame
from framebench.errors import InputError
from framebench.games.scene import STEP, GameObject

MAX_FRAMES = 200

_SCALE = 2
_GAP = 10
_LINE = 15
_CAPTION_LINES = 5
_PAPER, _INK = "#1b1d22", "#e8e8e8"
_SEEN, _HIDDEN, _PELLET = "#ffffff", "#9aa0a6", "#40e0ff"
_SAFE, _FATAL, _UNKNOWN = "#35e06a", "#ff4545", "#ffd23f"
_KEY = (
    ("box: object", _SEEN),
    ("crossed box: in RAM, not in the picture", _HIDDEN),
    ("ring: pellet", _PELLET),
    ("arrow: open and survives", _SAFE),
    ("open and fatal", _FATAL),
    ("open, outcome not scored", _UNKNOWN),
)


def contact_sheet(frames: Sequence[Frame], columns: int = 4) -> bytes:
    """A PNG of the frames in rows, each over a caption, under a key."""
    if not 1 <= len(frames) <= MAX_FRAMES:
        raise InputError(f"A contact sheet holds 1 to {MAX_FRAMES} frames, not {len(frames)}.")
    font = ImageFont.load_default(12)
    tiles = [_labelled(frame) for frame in frames]
    columns = min(columns, len(tiles))
    width = max(tile.width for tile in tiles) + _GAP
    height = max(tile.height for tile in tiles) + _CAPTION_LINES * _LINE + _GAP
    key = _key_places(font, columns * width)
    top = key[-1][1] + _LINE + _GAP
    rows = -(-len(tiles) // columns)
    sheet = Image.new("RGB", (columns * width + _GAP, top + rows * height), _PAPER)
    draw = ImageDraw.Draw(sheet)
    for place, (text, colour) in zip(key, _KEY, strict=True):
        draw.text(place, text, colour, font)
    for index, (frame, tile) in enumerate(zip(frames, tiles, strict=True)):
        x, y = _GAP + index % columns * width, top + index // columns * height
        sheet.paste(tile, (x, y))
        lines = [line for text in _caption(frame) for line in textwrap.wrap(text, width // 6)]
        for number, line in enumerate(lines[:_CAPTION_LINES]):
            draw.text((x, y + tile.height + 3 + number * _LINE), line, _INK, font)
    buffer = io.BytesIO()
    sheet.save(buffer, "PNG")
    return buffer.getvalue()


def _key_places(
    font: ImageFont.ImageFont | ImageFont.FreeTypeFont, width: int
) -> list[tuple[int, int]]:
    places, x, y = [], _GAP, _GAP
    for text, _ in _KEY:
        length = int(font.getlength(text))
        if x + length > width:
            x, y = _GAP, y + _LINE
        places.append((x, y))
        x += length + 2 * _GAP
    return places


def _labelled(frame: Frame) -> Image.Image:
    native = Image.fromarray(frame.picture())
    tile = native.resize((native.width * _SCALE, native.height * _SCALE), Image.Resampling.NEAREST)
    draw = ImageDraw.Draw(tile)
    for pellet in frame.pellets or ():
        colour = _PELLET if pellet.visible else _HIDDEN
        draw.circle(_at(pellet.x, pellet.y), 9 if pellet.power else 5, outline=colour)
    crowded = len(frame.objects) > 8
    for thing in frame.objects:
        _draw_object(draw, thing, named=not crowded)
    if frame.player and "player" not in frame.unsettled:
        for direction in frame.open_directions or ():
            _draw_arrow(draw, frame.player, direction, _arrow_colour(frame, direction))
    return tile


def _at(x: float, y: float) -> tuple[float, float]:
    return (x + 0.5) * _SCALE - 0.5, (y + 0.5) * _SCALE - 0.5


def _draw_object(draw: ImageDraw.ImageDraw, thing: GameObject, *, named: bool) -> None:
    x, y = _at(thing.x, thing.y)
    across, down = (max(side or 10, 1) * _SCALE / 2 + 2 for side in (thing.width, thing.height))
    box = (x - across, y - down, x + across, y + down)
    colour = _SEEN if thing.visible else _HIDDEN
    draw.rectangle(box, outline=colour)
    if not thing.visible:
        draw.line(box, colour)
        draw.line((box[0], box[3], box[2], box[1]), colour)
    if named and thing.kind != "player":
        name = thing.name if thing.state == "normal" else f"{thing.name} {thing.state}"
        font = ImageFont.load_default(10)
        text = " ".join(name.split())[:30]
        base = box[1] - 1 if box[1] > _LINE else box[3] + _LINE - 2
        draw.text((x, base), text, colour, font, "md", stroke_width=1, stroke_fill="black")


def _arrow_colour(frame: Frame, direction: str) -> str:
    survives = next((move.survives for move in frame.moves or () if move.action == direction), None)
    if survives is None or "survives" in frame.unsettled:
        return _UNKNOWN
    return _SAFE if survives else _FATAL


def _draw_arrow(draw: ImageDraw.ImageDraw, player: GameObject, direction: str, colour: str) -> None:
    (x, y), (dx, dy) = _at(player.x, player.y), STEP[direction]
    start = max(player.width if dx else player.height, 8) * _SCALE / 2 + 4
    x, y = x + dx * start, y + dy * start
    corners = [(x + dx * 10, y + dy * 10), (x + dy * 6, y + dx * 6), (x - dy * 6, y - dx * 6)]
    draw.polygon(corners, colour, "black")


def _caption(frame: Frame) -> list[str]:
    strata = [
        frame.edit and f"twin: {frame.edit}",
        frame.maze is not None and f"maze {frame.maze}",
        frame.junction,
        frame.threat and f"threat: {frame.threat}",
        frame.cleared and "cleared",
        frame.unsettled and f"unsettled: {' '.join(frame.unsettled)}",
    ]
    moves = [
        move.action
        + (" dies" if move.survives is False else "")
        + (f" {move.reward:+}" if move.reward else "")
        for move in frame.moves or ()
        if move.legal
    ]
    lines = [frame.id, ", ".join(str(stratum) for stratum in strata if stratum)]
    lines.append(f"legal: {', '.join(moves)}" if moves else "no move labels")
    if frame.pellet_directions is not None:
        lines.append(f"pellet next: {', '.join(frame.pellet_directions) or 'none'}")
    return lines
