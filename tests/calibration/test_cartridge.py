"""Calibration of a build whose variables were moved, judged by the linker's own addresses."""

import json
from pathlib import Path

import numpy as np

from framebench.dataset.store import open_folder
from framebench.games.maze_chase.checks import against_pixels
from framebench.games.snes.labels import read_scene
from framebench.games.snes.profile import Profile, load_profile
from framebench.pictures import decode
from tests.support.cartridge import build, core
from tests.support.command import framebench


def moved(node, old, new):
    """A profile's content, with each address following its variable to the new build."""
    if isinstance(node, list | tuple):
        return [moved(item, old, new) for item in node]
    if not isinstance(node, dict):
        return node
    node = {key: moved(item, old, new) for key, item in node.items()}
    if "address" in node:
        name = max((name for name in old if old[name] <= node["address"]), key=old.get)
        node["address"] += new[name] - old[name]
    return node


def test_it_recovers_the_true_profile_and_a_capture_with_it_has_the_true_labels(tmp_path):
    core("snes9x")
    _, old = build(tmp_path)
    built, new = build(tmp_path, "--shuffle", "11")
    Path("game.smc").write_bytes(bytes(512) + built.read_bytes())
    true = Profile.model_validate(moved(load_profile("maze-chase").model_dump(), old, new))

    outcome = framebench("calibrate", "game.smc", "--json")
    report, draft = json.loads(outcome.out), load_profile("game.yaml")
    assert (outcome.status, report["missing"], report["can_capture"]) == (0, [], True)
    assert true.player.x.address != load_profile("maze-chase").player.x.address
    for part in ("player", "camera", "view", "lag", "pellets", "lives", "playing", "probe"):
        assert getattr(draft, part) == getattr(true, part), part
    for found, ghost in zip(draft.ghosts, true.ghosts, strict=True):
        assert set(found.colours) == set(ghost.colours)
        assert found.model_copy(update={"colours": ghost.colours}) == ghost
    evidence = decode(Path(report["evidence"]).read_bytes())
    assert np.all(evidence == (255, 231, 0), axis=-1).any(), "it shows the player"

    flags = ("--rom", "game.smc", "--profile", "game.yaml", "--frames", 8, "--workers", 1)
    assert framebench("capture", *flags, "--out", "set").status == 0
    assert framebench("verify", "set", "--rom", "game.smc").status == 0
    frames = list(open_folder(Path("set")).frames())
    assert len(frames) == 8
    for frame in frames:
        scene = read_scene(true, frame.ram, frame.picture())
        assert (frame.objects, frame.pellets) == (scene.objects, scene.pellets)
        assert len(frame.objects) == 5
        faults = {fault.kind for fault in against_pixels(frame, frame.picture())}
        assert not faults & {"player", "open-directions", "pellets"}
        assert frame.pellet_directions is None or "pellet-directions" not in faults
