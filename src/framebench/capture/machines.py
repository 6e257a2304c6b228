"""Booting games with the user's own files, each at most once."""

from collections.abc import Sequence
from dataclasses import replace

from framebench.dataset.manifest import GameSource
from framebench.errors import InputError
from framebench.games.game import GAMES, Game
from framebench.games.machine import Machine, Setup

DEFAULT_GAME = "ms-pacman"

_FLAGS = ("rom", "profile", "state", "core")


def default_game(setup: Setup) -> str:
    """The game that is meant when none is named."""
    return own_rom_game().name if setup.rom else DEFAULT_GAME


def own_rom_game() -> Game:
    for name in GAMES.names():
        if (game := GAMES.get(name)).needs_rom:
            return game
    raise InputError("No installed game runs a ROM of your own. Leave --rom out.")


def check_setup(games: Sequence[Game], setup: Setup) -> None:
    """Raise if the user gave a file that none of the games would use."""
    for flag in _FLAGS:
        if getattr(setup, flag) is not None and not any(flag in game.accepts for game in games):
            names = ", ".join(game.name for game in games)
            raise InputError(f"--{flag} does not apply to {names}. Leave it out.")


def boot(game: Game, setup: Setup) -> Machine:
    """Load a game, handing it only the files that it accepts."""
    unused = {flag: None for flag in _FLAGS if flag not in game.accepts}
    return game.boot(replace(setup, **unused))


class Machines:
    """The running games of one process."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self._booted: dict[str, Machine] = {}

    def __getitem__(self, game: str) -> Machine:
        if game not in self._booted:
            self._booted[game] = boot(GAMES.get(game), self.setup)
        return self._booted[game]

    def source(self, game: str) -> GameSource:
        """What a manifest records of a game."""
        machine = self[game]
        return GameSource(
            emulator_version=machine.emulator.version,
            rom_hash=machine.emulator.rom_hash,
            art=GAMES.get(game).art,
            private_memory=machine.private_memory,
            profile=machine.profile_text,
        )
