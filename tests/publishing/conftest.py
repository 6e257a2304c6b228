import pytest
from huggingface_hub import constants
from huggingface_hub.utils import _http

from tests.support.hub import TOKEN, Hub


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """The real client, in this process and in its children, aimed at a stand-in and logged in."""
    server = Hub()
    template = server.url + "/{repo_id}/resolve/{revision}/{filename}"
    for name, value in {"HF_ENDPOINT": server.url, "HF_HOME": tmp_path / "hf"}.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.setenv("HF_TOKEN", TOKEN)
    monkeypatch.setenv("HF_HUB_DISABLE_XET", "1")
    monkeypatch.setattr(constants, "ENDPOINT", server.url)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_XET", True)
    monkeypatch.setattr(constants, "HF_TOKEN_PATH", str(tmp_path / "hf" / "token"))
    # The client's own retries stay, without their 23 seconds of waiting.
    monkeypatch.setattr(_http, "time", Impatient(_http.time))
    yield server
    server.stop()


class Impatient:
    def __init__(self, time):
        self._time = time

    def __getattr__(self, name):
        return (lambda seconds: None) if name == "sleep" else getattr(self._time, name)
