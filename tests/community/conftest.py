import pytest

from tests.community.rooms import Community


@pytest.fixture
def community(operator):
    """A guild with community memory at `room`, whose members are in its lounge."""
    return Community(operator).share("room")
