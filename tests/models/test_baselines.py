import asyncio
from collections import Counter
from dataclasses import replace

import pytest

from framebench.errors import InputError
from framebench.games.scene import DIRECTIONS
from framebench.models.backends import resolve_model
from framebench.models.model import Message, Request, Subject
from framebench.models.settings import ModelSettings
from framebench.pictures import encode_png
from framebench.tasks.catalog import load_tasks, task_names
from tests.support.datasets import small_set

(MOVE,) = load_tasks(["move"])


@pytest.fixture(scope="module")
def frames():
    return list(small_set().frames())


def request(frame, task=MOVE, style="structured", pictures=(), repeat=0):
    return Request(
        messages=(Message("user", (*pictures, "?")),),
        max_tokens=99,
        repeat=repeat,
        subject=Subject(frame, task, "raw", style, 2),
    )


def answers(name, requests, seed=0):
    model = resolve_model(f"baseline:{name}", ModelSettings(seed=seed))
    replies = asyncio.run(model.answer(requests))
    return [
        asked.subject.task.read(reply.text, reply.finish, asked.subject.frame.game).answer
        for asked, reply in zip(requests, replies, strict=True)
    ]


def assert_all_right(requests, given):
    assert requests
    for asked, answer in zip(requests, given, strict=True):
        score = asked.subject.task.score(answer, asked.subject.frame)
        assert set(score.values()) == {True}, (asked.subject.task.name, answer)


@pytest.mark.parametrize("style", ["free-form", "structured", "json"])
def test_the_oracle_is_right_on_every_metric_of_every_task(frames, style):
    tasks = load_tasks(task_names())
    requests = [request(f, t, style) for f in frames for t in tasks if t.question(f, style)]
    assert_all_right(requests, answers("oracle", requests))


def test_pixels_answers_from_the_picture_and_not_from_the_labels(frames):
    tasks = load_tasks()
    honest, misled = [], []
    for frame, other in zip(frames[:8], frames[8:], strict=False):
        pictures = (encode_png(frame.picture(), 2),)
        for task in (task for task in tasks if task.question(frame, "json")):
            honest.append(request(frame, task, pictures=pictures))
            misled.append(request(other, task, pictures=pictures))
    assert_all_right(honest, answers("pixels", misled))


def test_pixels_cannot_tell_without_the_whole_picture(frames):
    crop, black = frames[0].picture()[:50], frames[0].picture() * 0
    shown = [(), (encode_png(crop, 2),), (encode_png(black, 2),)]
    assert answers("pixels", [request(frames[0], pictures=each) for each in shown]) == [None] * 3


def test_random_is_even_and_seeded_by_request_and_repeat(frames):
    requests = [request(frame, repeat=repeat) for frame in frames[:2] for repeat in range(200)]
    given = answers("random", requests)
    assert all(70 < Counter(given)[way] < 130 for way in DIRECTIONS)
    assert answers("random", requests[::-1]) == given[::-1]
    assert answers("random", requests, seed=1) != given


def test_a_constant_answers_where_its_action_is_an_answer(frames):
    tasks = load_tasks(["move", "open-directions", "locate"])
    assert answers("always-up", [request(frames[0], task) for task in tasks]) == [
        "up",
        ["up"],
        None,
    ]
    assert answers("always-noop", [request(replace(frames[0], game="pong"))]) == ["noop"]


def test_an_unknown_baseline_is_refused():
    with pytest.raises(InputError, match="Did you mean 'oracle'"):
        resolve_model("baseline:oracel")
