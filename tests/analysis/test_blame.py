"""Blame against faulty models that are written here, apart from `models.simulated`."""

import random
from collections import Counter

import pytest

from framebench.analysis.summary import summarise
from framebench.games.scene import DIRECTIONS, OPPOSITE
from tests.support.scripted import BLAME_PLAN, ERROR, OPEN, ScriptedRun, maze_frames, right, walls

FRAMES = maze_frames()
SIGHTS = {
    "everything open": lambda frame, rng: list(DIRECTIONS),
    "walls for corridors": lambda frame, rng: walls(frame) or ["up"],
    "mirrored": lambda frame, rng: [OPPOSITE[way] for way in frame.open_directions],
    "another frame": lambda frame, rng: rng.choice(FRAMES).open_directions,
}
LAPSES = {
    "guess": lambda frame, rng: rng.choice(DIRECTIONS),
    "wall": lambda frame, rng: rng.choice(walls(frame) or DIRECTIONS),
    "left": lambda frame, rng: "left",
}


class Faulty:
    """One fault a frame at most, or with `afresh`, one a request."""

    def __init__(self, sight="mirrored", lapse="guess", afresh=False, **rates):
        self.sight, self.lapse, self.afresh, self.rates = (
            SIGHTS[sight],
            LAPSES[lapse],
            afresh,
            rates,
        )
        self.record = Counter()

    def state(self, frame, *request):
        rng = random.Random(f"{frame.id} {request if self.afresh else ''}")
        weights = [*self.rates.values(), 1 - sum(self.rates.values())]
        fault = rng.choices([*self.rates, None], weights)[0]
        misled = fault in ("perception", "both")
        seen = sorted(self.sight(frame, rng) if misled else frame.open_directions)
        if fault == "both" and seen == sorted(frame.open_directions):
            return "reasoning", seen  # A mirrored corridor, for one, is seen right after all.
        return fault, seen

    def __call__(self, frame, view, task, repeat):
        fault, seen = self.state(frame, view, task)
        if task == OPEN:
            return seen
        if view != "raw":
            told = frame.open_directions if view == "state-text" else None
            seen = told or self.state(frame, "raw", OPEN)[1]
        rng = random.Random(f"{frame.id} {view}")
        heedless = fault in ("reasoning", "both") or (fault, view) == ("ignored", "raw")
        move = (
            None if fault == "format" else self.lapse(frame, rng) if heedless else rng.choice(seen)
        )
        if view == "raw" and move not in frame.open_directions:
            self.record[fault] += 1
        return move


def diagnosis(answer, frames=FRAMES[:400], **settings):
    return summarise(ScriptedRun(frames, answer, BLAME_PLAN, **settings))


def shares(summary):
    return {cause: share.value for cause, share in summary.blame.shares.items() if share.value}


@pytest.mark.parametrize(
    "faults",
    [
        *({"perception": 0.6, "sight": sight} for sight in SIGHTS),
        {"perception": 1, "sight": "another frame"},
        {"perception": 0.6, "sight": "walls for corridors", "afresh": True},
        {"perception": 1, "sight": "another frame", "afresh": True},
        *({"reasoning": 0.5, "lapse": lapse} for lapse in LAPSES),
        {"reasoning": 1},
        {"reasoning": 0.3, "lapse": "wall", "afresh": True},
        {"ignored": 0.4},
        {"ignored": 1, "lapse": "left"},
        {"format": 0.3},
        {"perception": 0.3, "reasoning": 0.3},
        {"perception": 0.3, "ignored": 0.3, "sight": "everything open"},
        {"reasoning": 0.2, "ignored": 0.3, "lapse": "wall"},
        {"perception": 0.2, "reasoning": 0.2, "ignored": 0.2, "both": 0.2, "format": 0.1},
    ],
    ids=str,
)
def test_planted_shares_are_found(faults):
    model = Faulty(**faults)
    summary = diagnosis(model, FRAMES)
    blame = summary.blame
    assert blame.failures == model.record.total() == len(summary.causes)
    assert sum(shares(summary).values()) == pytest.approx(1)
    for cause, share in blame.shares.items():
        planted = model.record[cause] / model.record.total()
        assert share.value == pytest.approx(planted, abs=0.05), cause
        assert share.low <= planted <= share.high


def test_a_lucky_guess_under_text_does_not_turn_bad_reasoning_into_ignoring():
    summary = diagnosis(Faulty(reasoning=0.6))
    assert set(summary.causes.values()) == {"reasoning"}
    assert summary.verdict[0].claim == "Mostly, it fails to reason."


def test_a_model_that_ignores_its_own_words_too_still_ignores():
    def answer(frame, view, task, repeat):
        if task == "move" and view != "state-text":
            return random.Random(frame.id + view).choice(DIRECTIONS)
        return right(frame, view, task)

    assert shares(diagnosis(answer)) == {"ignored": pytest.approx(1)}


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("weights", [(1, 1, 1, 1), (12, 1, 1, 1)])
def test_a_guessing_model_gets_no_signal(seed, weights):
    rng = random.Random(seed)

    def answer(frame, view, task, repeat):
        return (
            sorted(rng.sample(DIRECTIONS, 2))
            if task == OPEN
            else rng.choices(DIRECTIONS, weights)[0]
        )

    summary = diagnosis(answer, FRAMES[:200])
    assert (summary.blame.outcome, summary.blame.shares) == ("no-signal", {})
    assert summary.verdict[0].claim.startswith("No signal")


def test_a_constant_answer_gets_no_signal_even_on_a_set_that_suits_it():
    suited = [f for n, f in enumerate(FRAMES[:800]) if "up" in f.open_directions or n % 5 == 0]
    summary = diagnosis(lambda frame, view, task, repeat: ["up"] if task == OPEN else "up", suited)
    valid = summary.score("move")
    assert valid.score.low > valid.chance
    assert summary.blame.outcome == "no-signal"
    assert summary.warnings[0].startswith("One-direction model: 100%")


def test_a_perfect_model_has_nothing_to_blame():
    assert diagnosis(right).blame.outcome == "no-failures"


def test_a_model_that_never_answers_fails_on_format():
    assert shares(diagnosis(lambda *question: None)) == {"format": 1}


@pytest.mark.parametrize("unreadable", [("raw", OPEN), ("state-text", "move")])
def test_without_readable_evidence_no_cause_is_invented(unreadable):
    model = Faulty(perception=0.5)
    summary = diagnosis(lambda f, v, t, r: None if (v, t) == unreadable else model(f, v, t, r))
    assert shares(summary) == {"unexplained": 1}


def test_errors_are_not_blamed():
    model, rng = Faulty(perception=0.6), random.Random(0)
    summary = diagnosis(lambda *question: ERROR if rng.random() < 0.2 else model(*question))
    assert summary.blame.failures == model.record.total()
    assert shares(summary) == {"perception": pytest.approx(1)}


def test_an_eval_says_what_blame_would_need():
    blame = summarise(ScriptedRun(FRAMES[:50], Faulty(reasoning=0.5))).blame
    assert blame.outcome == "not-measured" and "state-text" in blame.reason


@pytest.mark.parametrize(
    ("trusts", "claims"),
    [
        (
            "marks",
            {"Wall marks help, through what they say.", "It follows the marks, not the maze."},
        ),
        ("maze", {"No clear gain from wall marks.", "It follows the maze, not the marks."}),
        ("ink", {"Wall marks help, but not clearly more than meaningless ones."}),
        ("nothing", {"No clear sign that it reads the marks.", "No clear gain from the picture."}),
    ],
)
def test_the_verdict_on_marks(trusts, claims):
    rng = random.Random(3)

    def answer(frame, view, task, repeat):
        if (trusts, view) == ("marks", "mark-wrong"):
            return (walls(frame) or DIRECTIONS)[0]
        sees = {"marks": view == "mark-walls", "maze": view != "blind", "ink": "mark" in view}
        return right(frame, view, task) if sees.get(trusts) else rng.choice(DIRECTIONS)

    plan = dict.fromkeys(("blind", "raw", "mark-walls", "mark-sham", "mark-wrong"), ("move",))
    summary = summarise(ScriptedRun(FRAMES[:300], answer, plan))
    assert claims <= {finding.claim for finding in summary.verdict}
    assert all(finding.evidence for finding in summary.verdict)
    if trusts == "marks":
        assert summary.follows_lies.score.value == 1
