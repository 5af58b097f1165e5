import pytest

from governance.access import actors, keys


@pytest.fixture
def make_key(database):
    def make(**settings):
        return keys.create(actors.system(), name="door", **{"role": "bot"} | settings)[1]

    return make
