"""The experiments in order, each building on what the last one confirmed."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from framebench.calibration.contact import find_lives, find_playing
from framebench.calibration.findings import Finding, named, sprite_evidence
from framebench.calibration.ghosts import find_ghosts
from framebench.calibration.grid import find_pellets, power_finding
from framebench.calibration.pixels import Codes, to_hex
from framebench.calibration.rig import Rig, places
from framebench.calibration.scrolling import LAGS, Lens, find_lens
from framebench.calibration.sprites import Coordinate, Mover, find_coordinates, pair_up
from framebench.calibration.stage import Stage
from framebench.calibration.starting import TAPS, Start, starts
from framebench.calibration.tour import LEG, Tour, Whereabouts, take_tour
from framebench.calibration.variables import AXES, gliding, guess_whereabouts, is_steered, steering
from framebench.emulators.libretro import Snes
from framebench.games.snes.profile import FORMAT_VERSION, Probe, Profile, Sprite

_SCOUTING_LEGS = 14
PHASES = 3
"""Progress is counted in these: the tour, the sprites, and the rest."""

_MOST_STARTS = 3
_MOST_ROUTES = 2
_WORST_MISS = 1.5


@dataclass(frozen=True)
class Draft:
    profile: Profile
    findings: list[Finding]
    stage: Stage | None = None
    """None if the player was not placed in the picture."""
    last_seen: Codes | None = None


def draft_profile(rig: Rig, *, saved: bool, progress: Callable[[float], None]) -> Draft:
    """`saved`: the console is at a state of the user's, not at power-on."""
    blank = Profile(format=FORMAT_VERSION, title=rig.title, rom=rig.emulator.rom_hash)
    buttons = " or ".join(sorted(set(rig.buttons)))
    said = f"the stick steered nothing smoothly, even after {TAPS} taps of {buttons}"
    if isinstance(rig.emulator, Snes):
        said += ". Give --state, saved during play"
    for start, whereabouts in islice(_games(rig, saved), _MOST_STARTS):
        tapped = len(start.presses) > 1 and not saved and isinstance(rig.emulator, Snes)
        begun = blank.model_copy(update={"start": start.presses if tapped else ()})
        drafts = []
        for route in range(_MOST_ROUTES):
            tour = take_tour(rig, start.state, rig.legs, whereabouts, progress, route)
            draft = tour and _study(rig, tour, Draft(begun, [_way_in(start, saved)]), progress)
            drafts += [draft] if draft else []
            # Another route may scroll further, or meet a ghost that this one missed.
            if not draft or (draft.stage and (draft.profile.ghosts or not draft.stage.others)):
                break
        if drafts:
            return max(drafts, key=_worth)
        said = "no number that the stick steers moved a sprite when it was written"
    last = rig.run(rig.emulator.save(), ["noop"]).pictures[1]
    return Draft(blank, [Finding("player", False, said), *_untried("camera")], last_seen=last)


def _study(rig: Rig, tour: Tour, begun: Draft, progress: Callable[[float], None]) -> Draft | None:
    """None if no write moved a sprite, so that this may not have been the game at all."""
    variables = gliding(tour)
    lens, camera = find_lens(rig, tour, variables)
    coordinates = find_coordinates(rig, tour, lens, variables, lambda share: progress(1 + share))
    stage = _stage(rig, tour, lens, coordinates) if lens.camera else None
    if stage:
        camera += [_fixed(stage, axis) for axis in lens.fixed_axes]
    known = [*begun.findings, *camera]
    if stage and all(finding.found for finding in camera):
        return _complete(Draft(begun.profile, known, stage), stage, progress)
    return _unplaced(begun.profile, tour, coordinates, known) if coordinates else None


def _worth(draft: Draft) -> int:
    parts = ("player", "camera", "ghosts", "pellets")
    return sum(getattr(draft.profile, part) is not None for part in parts)


def _way_in(start: Start, saved: bool) -> Finding:
    frames = sum(press.frames for press in start.presses)
    taps = ", ".join(press.hold for press in start.presses if press.hold != "noop")
    said = f"the stick was live {frames} frames after {'the state' if saved else 'power-on'}"
    said += f", having tapped {taps}" if taps else ""
    if saved and taps:
        return Finding("start", False, f"{said}. `capture --state` taps nothing: save one in play")
    return Finding("start", True, said)


def _untried(*more: str) -> list[Finding]:
    said = "not tried without the player's place in the picture"
    return [Finding(subject, False, said) for subject in (*more, "lag", "ghosts", "pellets")]


def _games(rig: Rig, saved: bool) -> Iterator[tuple[Start, Whereabouts]]:
    """The starts that a short walk shows to be play, and not a menu."""
    for start in starts(rig, saved=saved):
        walk = take_tour(rig, start.state, _SCOUTING_LEGS)
        if walk and (whereabouts := guess_whereabouts(walk)):
            yield start, whereabouts


def _fixed(stage: Stage, axis: int) -> Finding:
    """Test an axis along which the tour saw no scrolling."""
    said = f"it did not scroll this way in {len(stage.tour) - 1:,} frames of walking"
    if stage.scrolls_at_edge(axis):
        return Finding(f"camera {AXES[axis]}", False, f"{said}, but did with her put at an edge")
    return Finding(f"camera {AXES[axis]}", True, f"fixed: {said}, nor with her put at each edge")


def _obeys(tour: Tour, coordinate: Coordinate) -> int:
    """On how many legs the stick moved it the way that was held; 0 if that was not the rule."""
    higher, lower = steering(tour, coordinate.variable, coordinate.axis)
    rightly = (higher > lower) == (coordinate.scale > 0)
    steered = rightly and is_steered(tour, coordinate.variable, coordinate.axis)
    return max(higher, lower) if steered else 0


def _stage(rig: Rig, tour: Tour, lens: Lens, coordinates: Sequence[Coordinate]) -> Stage | None:
    def obedience(mover: Mover) -> int:
        return min(_obeys(tour, mover.x), _obeys(tour, mover.y))

    movers = pair_up(tour, lens, coordinates)
    lag = min(LAGS, key=lambda lag: sum(mover.misses[lag] for mover in movers))
    movers = pair_up(tour, lens, coordinates, lag)
    player = max(movers, key=obedience, default=None)
    if player is None or not obedience(player) or player.misses[lag] > _WORST_MISS:
        return None
    used = {at for mover in movers for at in places(mover.sprite.x) + places(mover.sprite.y)}
    unpaired = [c.variable.value for c in coordinates if c.variable.value.address not in used]
    others = [mover for mover in movers if mover is not player]
    return Stage(rig, tour, lens, lag, player, others, unpaired)


def _unplaced(
    profile: Profile, tour: Tour, coordinates: Sequence[Coordinate], known: list[Finding]
) -> Draft:
    """Her x and y without a camera, which is enough for open directions, or what was found."""
    values, parts = [], []
    for axis, name in enumerate(AXES):
        hers = [c for c in coordinates if c.axis == axis and _obeys(tour, c)]
        if best := max(hers, key=lambda coordinate: _obeys(tour, coordinate), default=None):
            values.append(best.variable.value.model_copy(update={"scale": best.scale}))
            parts.append(
                f"{name} {named(values[-1])}: the stick steered it {_obeys(tour, best)} times, "
                f"and a sprite followed {len(best.sightings)} writes"
            )
        else:
            parts.append(f"no {name} that both the stick and a write move")
    findings = [Finding("player", len(values) == len(AXES), "; ".join(parts))]
    if len(values) == len(AXES):
        profile = profile.model_copy(update={"player": Sprite(x=values[0], y=values[1])})
        said = "no confirmed camera makes her numbers predict where she is drawn"
        findings.append(Finding("her place in the picture", False, said))
    last = tour.legs[-1].pictures[LEG]
    return Draft(profile, [*findings, *known, *_untried()], last_seen=last)


def _complete(draft: Draft, stage: Stage, progress: Callable[[float], None]) -> Draft:
    player, found_player = stage.player.sprite, _player(stage)
    if (colour := stage.colour(stage.player)) is not None:
        player = player.model_copy(update={"colours": (to_hex(colour),)})
    pellets, found_pellets = find_pellets(stage)
    progress(2.3)
    ghosts = find_ghosts(stage, pellets)
    progress(2.9)
    playing, found_playing = find_playing(stage, ghosts.deaths)
    lives, found_lives = find_lives(stage, ghosts.deaths)
    parts: dict[str, object] = {
        "lag": stage.lag,
        "camera": stage.lens.camera,
        "player": player,
        "ghosts": ghosts.ghosts,
        "pellets": pellets and pellets.grid,
        "playing": playing,
        "lives": lives,
        "probe": _probe(stage, min(pellets.grid.pitch if pellets else player.size)),
    }
    if isinstance(stage.rig.emulator, Snes):
        parts["view"] = stage.lens.view
    findings = [found_player, *draft.findings, _lag(stage), *ghosts.findings, found_pellets]
    findings += [power_finding(pellets)] if pellets else []
    findings += [found_playing, found_lives]
    return replace(draft, profile=draft.profile.model_copy(update=parts), findings=findings)


def _player(stage: Stage) -> Finding:
    player, colour = stage.player, stage.colour(stage.player)
    shown = None if colour is None else stage.shows(player.sprite, colour)
    across, down = (_obeys(stage.tour, coordinate) for coordinate in (player.x, player.y))
    said = sprite_evidence(player.sprite, len(player.sightings), shown)
    return Finding("player", True, f"{said}; the stick steered x {across} times and y {down}")


def _lag(stage: Stage) -> Finding:
    movers = (stage.player, *stage.others)
    misses = {lag: np.mean([mover.misses[lag] for mover in movers]) for lag in LAGS}
    rival = min(miss for lag, miss in misses.items() if lag != stage.lag)
    soonest = min(sighting.frame for mover in movers for sighting in mover.sightings)
    said = (
        f"{stage.lag}: sprites lay {misses[stage.lag]:.1f} pixels from RAM's places on average, "
        f"and {rival:.1f} at the next best lag; a write first showed on frame {soonest}"
    )
    camera = stage.lens.camera
    if camera and (camera.x or camera.y) and stage.lens.lag != stage.lag:
        return Finding("lag", False, f"{said}; but the camera's is {stage.lens.lag}")
    # A write shows a frame later still if the game moves its sprites before it lists them.
    return Finding("lag", bool(soonest - stage.lag in (0, 1) and misses[stage.lag] < rival), said)


def _probe(stage: Stage, cell: float) -> Probe:
    """Long enough for three quarters of a cell, and with slack only if she cuts corners."""
    x, y = (abs(c.variable.steps * c.scale) for c in (stage.player.x, stage.player.y))
    steps = np.minimum(np.maximum(x, y), 8)
    speed = np.quantile(np.convolve(steps, np.ones(12) / 12, "valid"), 0.75)
    frames = int(np.clip(round(0.75 * cell / max(speed, 0.1)), 2, 60))
    return Probe(frames=frames) if np.any((x > 0) & (y > 0)) else Probe(frames=frames, slack=0)
