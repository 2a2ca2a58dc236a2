import pytest

from service import in_thread


@pytest.fixture
def served(store):
    """A server with no workers. A test that also takes `backend` runs on both back ends."""
    with in_thread(store) as served:
        yield served


@pytest.fixture
def agent(served):
    return served.agent(name="bot")


@pytest.fixture
def reviewer(served):
    return served.reviewer(name="Rae")
