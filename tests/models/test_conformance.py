"""What every back end must do. A new one joins by adding a branch to `make`."""

import asyncio
import hashlib
import json
import math

import pytest

from framebench.errors import InputError
from framebench.models.backends import resolve_model
from framebench.models.function import FunctionModel
from framebench.models.settings import ModelSettings
from tests.models.asking import A, B, ask, request, turn, using
from tests.support import tiny_models
from tests.support.provider import Provider

SHAPES = [
    request(A, "Which way?"),
    request(B, "Which way?"),
    request("Which way?"),
    request(B, A, "Which way?"),
    request("Why? Ünïcödé ←", earlier=turn(A, "Which way?", reply="")),
]


def digest(*things):
    return hashlib.sha256(repr(things).encode()).hexdigest()


@pytest.fixture(scope="module")
def checkpoint(tmp_path_factory):
    return tiny_models.save_smolvlm(tmp_path_factory.mktemp("tiny"))


@pytest.fixture(params=["openai", "anthropic", "function", "hf", "mlx", "hf-alone", "mlx-alone"])
def make(request, monkeypatch):
    backend, _, alone = request.param.partition("-")
    if backend == "function":
        yield lambda: FunctionModel(
            lambda text, images: digest(text, [i.tobytes() for i in images])
        )
    elif backend in ("hf", "mlx"):
        tiny_models.import_mlx()
        if alone:
            monkeypatch.setattr(f"framebench.models.local.{backend}_engine._TREE_MODELS", ())
        folder = request.getfixturevalue("checkpoint")
        yield lambda: resolve_model(f"{backend}:{folder}", ModelSettings(device="cpu"))
    else:
        with Provider(lambda call: digest(call.text, call.pictures)) as provider:
            settings = ModelSettings(base_urls=(provider.url,))
            yield lambda: resolve_model(f"{backend}:any", settings)


def test_identity_is_stable_storable_and_holds_no_path(make):
    info = make().info
    assert info == make().info and info.concurrency >= 1 and info.group_size >= 1
    assert "/" not in info.id
    assert json.loads(json.dumps(dict(info.settings))) == info.settings


def test_a_reply_depends_on_its_own_request_alone(make, capfd):
    model = make()
    capfd.readouterr()

    async def work():
        apart = await asyncio.gather(*(model.answer([each]) for each in [*SHAPES, SHAPES[0]]))
        return [reply for (reply,) in apart], await model.answer(SHAPES)

    apart, together = using(model, work)
    assert apart == [*together, together[0]]
    assert together[0].text != together[1].text
    assert all(reply.finish in ("stop", "length") for reply in together)
    assert capfd.readouterr() == ("", "")


def test_likelihoods_are_given_or_refused(make):
    model, asked = make(), request(options=("up", "down", "up"))
    if not model.info.likelihood:
        with pytest.raises(InputError, match="no likelihoods"):
            ask(model, asked)
        return
    up, down, up_again = ask(model, asked)[0].log_probabilities
    assert up == up_again != down and 0 < math.exp(up) + math.exp(down) < 1


def test_it_can_be_closed_unused_or_twice_and_used_in_a_new_loop(make):
    model = make()
    using(model, model.close)
    assert ask(model, SHAPES[0]) == ask(model, SHAPES[0])
