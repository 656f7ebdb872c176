import pytest

from syllobench.subjects.endpoint import retries


@pytest.fixture
def short_waits(monkeypatch):
    """Retries come after 40 ms at most, and an outage is that much shorter."""
    wait = retries.pause
    monkeypatch.setattr(retries, "pause", lambda run, seconds: wait(run, min(seconds, 0.04)))
    monkeypatch.setattr(retries, "_MEAN_BACKOFF", 0.04)
