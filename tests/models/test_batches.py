import time

import pytest

from framebench.models import anthropic
from framebench.models.backends import resolve_model
from framebench.models.model import BatchModel, NoReplyError
from framebench.models.settings import ModelSettings
from tests.models.asking import A, request, using
from tests.support.provider import Provider

REQUESTS = {name: request(A, name) for name in ("a", "b", "c", "d", "e")}


@pytest.fixture
def provider(monkeypatch):
    monkeypatch.setattr(anthropic, "POLL_SECONDS", 0)
    with Provider(lambda call: f"about {call.text}") as provider:
        provider.polls_to_end, provider.page_size = 2, 2
        yield provider


@pytest.fixture(params=["openai", "anthropic"])
def model(request, provider):
    return resolve_model(f"{request.param}:any", ModelSettings(base_urls=(provider.url,)))


def test_each_result_finds_its_request(provider, model):
    faults = {"b": "expired", "c": "bad-request", "d": "refusal", "e": "server-error"}
    provider.fault = lambda call: faults.get(call.text)

    async def work():
        batch = await model.submit_batch("label", REQUESTS)
        states = [await model.batch_state(batch) for _ in range(2)]
        return states, await model.batch_results(batch)

    states, results = using(model, work)
    assert isinstance(model, BatchModel) and states == ["running", "ended"]
    assert (results["a"].text, results["d"].finish) == ("about a", "refusal")
    assert [results[name].retry for name in "bce"] == [True, False, True]
    assert provider.calls[0].pictures == [A]


def test_a_cut_off_submission_is_found_among_others_of_its_size(provider, model):
    async def work():
        since = time.time()
        provider.inject("drop", at="submitted")
        with pytest.raises(NoReplyError):
            await model.submit_batch("mine", REQUESTS)
        for number in range(4):
            others = {f"{name}{number}": each for name, each in REQUESTS.items()}
            await model.submit_batch(f"other-{number}", others)
        found = await model.find_batch("mine", list(REQUESTS), since)
        return found, await model.find_batch("never-sent", list("vwxyz"), since)

    assert using(model, work) == ("batch_0", None)


@pytest.mark.parametrize("fault", ["cut-body", "html", "html-200", "rate-limit"])
def test_a_fault_while_fetching_results_may_be_repeated(provider, model, fault):
    async def work():
        batch = await model.submit_batch("label", REQUESTS)
        await model.batch_state(batch)
        provider.inject(fault, at="results")
        with pytest.raises(NoReplyError) as caught:
            await model.batch_results(batch)
        return caught.value.retry, sorted(await model.batch_results(batch))

    assert using(model, work) == (True, list(REQUESTS))


@pytest.mark.parametrize("model", ["openai"], indirect=True)
def test_a_batch_that_fails_validation_gives_its_reason(provider, model):
    async def work():
        batch = await model.submit_batch("label", REQUESTS)
        provider.batches[0].failure = "Enqueued token limit reached"
        return await model.batch_state(batch), await model.batch_results(batch)

    state, results = using(model, work)
    assert state == "ended" and results.keys() == REQUESTS.keys()
    assert "Enqueued token limit" in str(results["a"])
