import pytest

from framebench.runs import batches, sending
from tests.support.provider import Provider
from tests.support.running import varied_reply


@pytest.fixture
def provider(monkeypatch):
    monkeypatch.setattr(sending, "FIRST_WAIT", 0.002)
    monkeypatch.setattr(batches, "FIRST_POLL", 0.002)
    with Provider(varied_reply) as running:
        yield running
