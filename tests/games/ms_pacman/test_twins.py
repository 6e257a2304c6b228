import numpy as np
import pytest

from framebench.capture.verifying import verify
from tests.support.datasets import small_set


@pytest.fixture(scope="module")
def dataset():
    return small_set(twins=True)


def pairs(dataset, edit):
    frames = {frame.id: frame for frame in dataset}
    found = [(frames[twin.twin_of], twin) for twin in frames.values() if twin.edit == edit]
    assert found
    return found


def safe(frame):
    return {move.action for move in frame.moves if move.legal and move.survives}


def changed_pixels(source, twin):
    return np.count_nonzero((source.picture() != twin.picture()).any(axis=2))


def test_twins_pass_verify(dataset):
    result = verify(dataset)
    assert result.passed
    assert result.twins == sum(frame.twin_of is not None for frame in dataset) > len(dataset) / 2


def test_clearing_pellets_changes_nothing_else(dataset):
    for source, twin in pairs(dataset, "pellets-cleared"):
        gone = set(source.pellets) - set(twin.pellets)
        assert (source.cleared, twin.cleared, twin.pellet_directions) == (False, True, ())
        assert (source.objects, source.episode) == (twin.objects, twin.episode)
        assert 0 < changed_pixels(source, twin) <= sum(28 if p.power else 8 for p in gone)


def test_moving_a_ghost_flips_the_safe_way(dataset):
    for source, twin in pairs(dataset, "ghost-moved"):
        assert safe(source) - safe(twin) and safe(twin) - safe(source)
        assert len(set(source.objects) - set(twin.objects)) == 1
        assert changed_pixels(source, twin) <= 2 * 80


def test_an_edible_ghost_makes_the_fatal_way_safe(dataset):
    for source, twin in pairs(dataset, "ghost-edible"):
        (was,), (now,) = (
            set(source.objects) - set(twin.objects),
            set(twin.objects) - set(source.objects),
        )
        assert now == was._replace(state="edible")
        assert safe(source) < safe(twin)
        assert changed_pixels(source, twin) <= 80
