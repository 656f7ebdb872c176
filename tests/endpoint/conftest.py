import pytest

from tests.simulation.world import World


@pytest.fixture
def world():
    with World() as running:
        yield running


@pytest.fixture
def virtual(world, server_class, monkeypatch):
    """As `server`, on a virtual clock and network, for behaviour that takes time."""
    server = server_class()
    monkeypatch.setenv("OPENAI_BASE_URL", f"{world.serve(server.app)}/v1")
    yield server
    assert not server.bugs
