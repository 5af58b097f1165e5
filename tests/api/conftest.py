import pytest

from tests.api.routes import World


@pytest.fixture
def world(operator):
    return World(operator)
