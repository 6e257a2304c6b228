"""Build the cartridge with cc65: `python cartridge/build.py [--out ROM] [--shuffle SEED]`."""

import argparse
import json
import random
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

sys.dont_write_bytecode = True  # This folder ships in the wheel as it stands.

import art  # noqa: E402

HERE = Path(__file__).resolve().parent
CHECKSUM_COMPLEMENT = 0x7FDC
LARGEST_GAP = 96


def build(shuffle: int | None) -> tuple[bytes, dict[str, int]]:
    """The ROM, and the WRAM address of each variable of the game's state."""
    with tempfile.TemporaryDirectory() as folder:
        work = Path(shutil.copytree(HERE / "src", Path(folder) / "src"))
        (work / "tiles.bin").write_bytes(art.tiles())
        (work / "sprites.bin").write_bytes(art.sprites())
        (work / "palette.bin").write_bytes(art.palette())
        (work / "art.h").write_text(art.header())
        state = (work / "state.s").read_text()
        if shuffle is not None:
            (work / "state.s").write_text(shuffled(state, shuffle))
        for source in sorted(work.glob("*.c")):
            run(work, "cc65", "-t", "none", "-Oirs", "-Cl", "-W", "error", source.name)
        modules = sorted(source.stem for source in work.glob("*.s"))
        for module in modules:
            run(work, "ca65", f"{module}.s")
        objects = [f"{module}.o" for module in modules]
        run(work, "ld65", "-C", "lorom.cfg", "-Ln", "labels", "-o", "rom", *objects, "none.lib")
        labels = re.findall(r"al (\w+) \._(\w+)", (work / "labels").read_text())
        names = re.findall(r"^variable (\w+)", state, re.M)
        addresses = {name: int(address, 16) for address, name in sorted(labels) if name in names}
        return with_checksum((work / "rom").read_bytes()), addresses


def shuffled(state: str, seed: int) -> str:
    """`state.s` with its variables in another order, and gaps between them."""
    chance = random.Random(seed)
    lines = state.splitlines()
    variables = [line for line in lines if line.startswith("variable ")]
    chance.shuffle(variables)
    moved = [f".res {chance.randrange(LARGEST_GAP)}\n{line}" for line in variables]
    return "\n".join([*(line for line in lines if line not in variables), *moved, ""])


def with_checksum(rom: bytes) -> bytes:
    total = sum(rom) & 0xFFFF
    fields = (total ^ 0xFFFF).to_bytes(2, "little") + total.to_bytes(2, "little")
    return rom[:CHECKSUM_COMPLEMENT] + fields + rom[CHECKSUM_COMPLEMENT + len(fields) :]


def run(folder: Path, tool: str, *arguments: str) -> None:
    if shutil.which(tool) is None:
        sys.exit(
            f"{tool} was not found. Install cc65 2.19: apt install cc65, or brew install cc65."
        )
    if subprocess.run([tool, *arguments], cwd=folder, check=False).returncode:
        sys.exit(f"{tool} failed.")


def main() -> None:
    parser = argparse.ArgumentParser(description="Build the Maze Chase cartridge.")
    parser.add_argument("--out", type=Path, help="the ROM to write (default: the shipped one)")
    parser.add_argument("--shuffle", type=int, metavar="SEED", help="move and reorder variables")
    parser.add_argument("--addresses", type=Path, metavar="JSON", help="also write their addresses")
    flags = parser.parse_args()
    if flags.shuffle is not None and flags.out is None:
        parser.error("--shuffle needs --out, so that the shipped ROM stays as it is")
    rom, addresses = build(flags.shuffle)
    (flags.out or HERE / "maze-chase.sfc").write_bytes(rom)
    if flags.addresses:
        flags.addresses.write_text(json.dumps(addresses, indent=2) + "\n")


if __name__ == "__main__":
    main()
