"""A SNES game that is known only through a profile."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from random import Random

from framebench.emulators.libretro import Snes
from framebench.emulators.libretro_files import read_rom, read_state
from framebench.errors import InputError
from framebench.games.machine import Candidate, Disagreement, Labels, Machine, Moment, Replay, Setup
from framebench.games.playouts import undone
from framebench.games.scene import DIRECTIONS, OPPOSITE, STEP, Scene
from framebench.games.snes import moves
from framebench.games.snes.labels import read_scene
from framebench.games.snes.profile import Profile, Value, dump_profile, load_profile, parse_profile
from framebench.pictures import Picture

LOW_RAM = 8 << 10
"""A frame keeps WRAM up to the profile's last address, in steps of this size."""

_PATIENCE = 3600
_GLANCE = 30


class ProfiledMachine(Machine):
    """A machine whose pictures trail RAM. A moment is the instant that its picture shows."""

    emulator: Snes

    def __init__(self, rom: bytes, profile: Profile, core: str | None = None) -> None:
        super().__init__(Snes(rom, core, -(-profile.ram_bytes // LOW_RAM) * LOW_RAM))
        self.profile = profile
        self.lead = max(profile.lag, 1)

    def lives(self) -> int | None:
        return self._count(self.profile.lives)

    def score(self) -> int | None:
        return self._count(self.profile.score)

    def position(self) -> tuple[float, float] | None:
        player, ram = self.profile.player, self.emulator.ram()
        return (player.x.read(ram), player.y.read(ram)) if player else None

    def _count(self, value: Value | None) -> int | None:
        return round(value.read(self.emulator.ram())) if value else None

    def rewind(self, replay: Replay) -> bytes:
        """Go to the instant that the replay's picture shows, and return its RAM."""
        self.emulator.restore(replay.state)
        for action in replay.inputs[: max(len(replay.inputs) - self.profile.lag, 0)]:
            self.emulator.step(action)
        return self.emulator.ram()

    def ram_shown(self, replay: Replay) -> bytes:
        return self.rewind(replay)

    def label(self, replay: Replay) -> Moment | None:
        """As for any machine, but the replay is played once instead of three times."""
        ram = self.rewind(replay)
        shown = self.emulator.save()
        for action in replay.inputs[max(len(replay.inputs) - self.profile.lag, 0) :]:
            self.emulator.step(action)
        pictures = (self.emulator.screen(),)
        self.emulator.restore(shown)
        labels = self.read_shown(pictures[-1])
        return labels and Moment(labels, pictures, ram, replay)

    def read(self, replay: Replay, pictures: Sequence[Picture]) -> Labels | None:
        self.rewind(replay)
        return self.read_shown(pictures[-1])

    @abstractmethod
    def read_shown(self, picture: Picture) -> Labels | None:
        """As `read`, with the emulator at the instant that the picture shows."""

    def trace(self, action: str, frames: int) -> list[bytes]:
        """The RAM after each frame of holding `action`. Leaves the state as it was."""
        dumps = []
        with undone(self.emulator):
            for _ in range(frames):
                self.emulator.step(action)
                dumps.append(self.emulator.ram())
        return dumps


class OwnRom(ProfiledMachine):
    """A user's ROM, explored at random."""

    private_memory = True
    stride = 16
    episode_length = 1200
    frames_per_episode = 8

    def __init__(
        self, rom: bytes, profile: Profile, core: str | None = None, state: bytes | None = None
    ) -> None:
        self._player = moves.player_of(profile)
        super().__init__(rom, profile, core)
        if profile.rom not in (None, self.emulator.rom_hash):
            raise InputError(
                f"The profile for {profile.title} is for another ROM (SHA-256 {profile.rom}). "
                "Use that ROM, or run `framebench calibrate` on this one."
            )
        # Without the user's comments, which may name their files.
        self.profile_text = dump_profile(profile)
        if state is not None:
            self.emulator.restore(state)
        self._from_power_on = state is None
        self._origin = self.emulator.save()
        self._start: bytes | None = None

    def prepare(self, rng: Random | None) -> None:
        self._start = self._start or self._find_start()
        self.emulator.restore(self._start)
        if rng is not None:
            self.emulator.step("noop", rng.randrange(_GLANCE))

    def _find_start(self) -> bytes:
        self.emulator.restore(self._origin)
        for press in self.profile.start if self._from_power_on else ():
            self.emulator.step(press.hold, press.frames)
        for glance in range(_PATIENCE // _GLANCE):
            # Before its first glance a game may not even have cleared its RAM.
            if (glance or not self._from_power_on) and self._stick_is_live():
                return self.emulator.save()
            if self._from_power_on and not self.profile.start and glance % 8 == 7:
                self.emulator.step("start", 2)
            self.emulator.step("noop", _GLANCE)
        raise InputError(
            f"The stick never moved the player in {_PATIENCE // 60} seconds. Check the profile's "
            "`player`, and get past any menus with its `start` or with --state."
        )

    def _stick_is_live(self) -> bool:
        if not moves.in_play(self.profile, self.emulator.ram()):
            return False
        ends = (self.trace(direction, self.profile.probe.frames)[-1] for direction in DIRECTIONS)
        return len({self._position(ram) for ram in ends}) > 1

    def _position(self, ram: bytes) -> tuple[float, float]:
        return self._player.x.read(ram), self._player.y.read(ram)

    def over(self) -> bool:
        """Where the counter leaves out the life in play, 0 is not yet the end."""
        return self.lives() == 0 and not self._stick_is_live()

    def suggest(self, rng: Random) -> str:
        return rng.choice(DIRECTIONS)

    def explore(self, rng: Random, number: int) -> Iterator[Candidate]:
        """Wander, seldom turning back, and offer the instants at which she stops or turns."""
        self.start(rng)
        action, heading = self.suggest(rng), (False, False)
        present: Replay | None = None
        for frame in range(self.episode_length):
            if rng.random() < 1 / self.stride:
                action = rng.choice([d for d in DIRECTIONS if d != OPPOSITE[action]])
            before = self._position(self.emulator.ram())
            shown = self.emulator.save()
            self.emulator.step(action)
            after = self._position(self.emulator.ram())
            was, heading = heading, (after[0] != before[0], after[1] != before[1])
            # Without lag, it is the frame before that drew this instant.
            last, present = present, Replay(shown, (action,) * self.lead)
            replay = present if self.profile.lag else last
            if replay and (heading != was or (any(heading) and rng.random() < 1 / self.stride)):
                yield Candidate(replay)
            if frame % (10 * _GLANCE) == 0 and self.over():
                return

    def read_shown(self, picture: Picture) -> Labels | None:
        ram = self.emulator.ram()
        traces = {d: self.trace(d, self.profile.probe.frames) for d in DIRECTIONS}
        ways = moves.open_directions(self.profile, ram, traces)
        if ways is None or self._turn_is_near(ways):
            return None
        scene = read_scene(self.profile, ram, picture)
        if scene.player and not scene.player.visible:
            return None
        return Labels(moves.with_moves(self.profile, ram, scene, ways))

    def _turn_is_near(self, ways: tuple[str, ...]) -> bool:
        """Whether a blocked direction opens a few pixels off, behind her included.

        The picture would show that opening beside her, so the answer would be borderline.
        """
        frames = self.profile.probe.frames
        for way in ways:
            with undone(self.emulator):
                # Frame by frame, since a longer step could pass over the opening.
                for _ in range(max(frames // 3, 1)):
                    self.emulator.step(way)
                    ram = self.emulator.ram()
                    verdicts = (
                        moves.is_open(self.profile, ram, side, self.trace(side, frames))
                        for side in DIRECTIONS
                        if side not in (*ways, OPPOSITE[way])
                    )
                    if any(verdict is not False for verdict in verdicts):
                        return True
        return False

    def check(self, moment: Moment) -> Iterable[Disagreement]:
        scene = moment.labels.scene
        start = self._position(self.rewind(moment.replay))
        legal = {move.action for move in scene.moves or () if move.legal}
        if legal != set(scene.open_directions or ()):
            yield Disagreement("legal", "the legal moves are not the open directions")
        for direction in DIRECTIONS:
            end = self._position(self.trace(direction, self.profile.probe.frames)[-1])
            gain = sum(
                (b - a) * unit for a, b, unit in zip(start, end, STEP[direction], strict=True)
            )
            if (gain > 0 if abs(gain) < 128 else gain < 0) != (direction in legal):
                yield Disagreement("open-directions", f"holding {direction} gains {gain:g} pixels")
        yield from self._check_lag(moment, scene)

    def _check_lag(self, moment: Moment, scene: Scene) -> Iterator[Disagreement]:
        """Test the player's place against her colours, which `read` does not move her to."""
        sought = read_scene(self.profile, moment.ram, moment.pictures[-1], late=True).player
        if scene.player and sought and "player" not in scene.unsettled:
            miss = abs(sought.x - scene.player.x) + abs(sought.y - scene.player.y)
            if miss > self.profile.probe.slack + 1:
                yield Disagreement("player", f"her colours are {miss:g} pixels from the label")


def boot(setup: Setup) -> OwnRom:
    if setup.rom is None or (setup.profile is None and setup.profile_text is None):
        raise InputError(
            "Your own SNES game needs both --rom and --profile. "
            "Draft a profile with `framebench calibrate ROM`."
        )
    if setup.profile_text is not None:
        profile = parse_profile(setup.profile_text, "The dataset's profile")
    else:
        profile = load_profile(setup.profile or "")
    state = read_state(setup.state) if setup.state else None
    return OwnRom(read_rom(setup.rom), profile, setup.core, state)
