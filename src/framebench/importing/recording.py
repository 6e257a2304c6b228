"""The recordings (`.probe`) that `mesen/record.lua` saves. The layout is in docs/mesen.md."""

import re
import struct
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from framebench.errors import InputError
from framebench.games.scene import DIRECTIONS, OPPOSITE
from framebench.games.snes.moves import is_open, open_directions
from framebench.games.snes.profile import Profile
from framebench.importing.mesen_state import WRAM_BYTES, MesenState, parse_state

FORMAT_VERSION = 1
MAX_BYTES = 64 << 20
MAX_SECTIONS_OF_A_NAME = 64

_FIRST_LINE = re.compile(rb"framebench recording ([0-9]{1,6})\n")
_SECTION = re.compile(rb"([a-z-]{1,20}) ([0-9]{1,9})\n")
_TURNS = [(a, b) for a in DIRECTIONS for b in DIRECTIONS if b not in (a, OPPOSITE[a])]
_NAMES = {"ram", "state", "end", *DIRECTIONS, *(f"{way}-{side}" for way, side in _TURNS)}


@dataclass(frozen=True)
class Recording:
    """A frozen instant, the frames after it, and how RAM changed as directions were held."""

    source: str
    sections: dict[str, list[bytes]]

    def state(self, frames_later: int = 0) -> MesenState:
        states = self.sections["state"]
        if frames_later >= len(states):
            raise self._too_short("FRAMEBENCH_LAG", frames_later)
        return parse_state(states[frames_later], self.source)

    def open_directions(self, profile: Profile, ram: bytes) -> tuple[str, ...] | None:
        """The open directions at the frozen `ram`, by the rules of `capture`; None if unclear."""
        if int.from_bytes(self.sections["ram"][0], "little") < profile.ram_bytes:
            raise self._too_short("FRAMEBENCH_RAM_KIB", -(-profile.ram_bytes // 1024))
        frames = profile.probe.frames
        if min(len(self.sections[direction]) for direction in DIRECTIONS) < frames:
            raise self._too_short("FRAMEBENCH_HOLD", frames)
        ways = open_directions(profile, ram, {d: self._trace(d, ram) for d in DIRECTIONS})
        for way, side in _TURNS:
            if ways and way in ways and side not in ways:
                aside, *trace = self._trace(f"{way}-{side}", ram)
                if is_open(profile, aside, side, trace[:frames]) is not False:
                    return None
        return ways

    def _trace(self, name: str, start: bytes) -> list[bytes]:
        ram, dumps = bytearray(start), []
        for changes in self.sections[name]:
            if len(changes) % 8:
                raise _damaged(self.source)
            for address, word in struct.iter_unpack("<I4s", changes):
                if address > WRAM_BYTES - 4:
                    raise _damaged(self.source)
                ram[address : address + 4] = word
            dumps.append(bytes(ram))
        return dumps

    def _too_short(self, setting: str, least: int) -> InputError:
        return InputError(
            f"{self.source} holds too little for this profile. "
            f"Record again with {setting} at {least} or more."
        )


def read_recording(path: Path) -> Recording:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_BYTES >> 20} MiB for a recording.")
    data = path.read_bytes()
    first = _FIRST_LINE.match(data)
    if first is None:
        raise InputError(f"{path} is not a recording. Make one with mesen/record.lua.")
    if int(first[1]) > FORMAT_VERSION:
        raise InputError(f"{path} has recording format {int(first[1])}. Upgrade framebench.")
    sections: defaultdict[str, list[bytes]] = defaultdict(list)
    at = first.end()
    while (head := _SECTION.match(data, at)) and (name := head[1].decode()) in _NAMES:
        at = head.end() + int(head[2])
        sections[name].append(data[head.end() : at])
        if len(sections[name]) > MAX_SECTIONS_OF_A_NAME:
            break
    if at != len(data) or sections.keys() != _NAMES:
        raise _damaged(str(path))
    return Recording(str(path), dict(sections))


def _damaged(source: str) -> InputError:
    return InputError(f"{source} is cut short or damaged. Record it again.")
