"""All of these look at the guild that `bot` talks in. Only the owner has the grant."""

import pytest
from django.contrib.auth.models import User

from memories.scope import guild_for
from tests.support.visitor import Visitor, on_staff


@pytest.fixture
def guild(database):
    return guild_for("g")


@pytest.fixture
def owner(guild):
    return Visitor(guild, User.objects.create_superuser("owner"))


@pytest.fixture
def administrator(guild):
    return on_staff(guild, "administrator")


@pytest.fixture
def reviewer(guild):
    return on_staff(guild, "reviewer")


@pytest.fixture
def auditor(guild):
    return on_staff(guild, "auditor")


@pytest.fixture
def outsider(guild):
    """An administrator of another guild."""
    return Visitor(guild, on_staff(guild_for("another"), "administrator", sees_private=True).user)
