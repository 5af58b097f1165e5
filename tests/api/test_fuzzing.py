"""Schemathesis, on the document that is served. FUZZ_EXAMPLES asks for a longer run."""

import os

import pytest
import schemathesis
from django.core.wsgi import get_wsgi_application
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from tests.api.routes import ROUTES

CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]
EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 10))


@pytest.fixture(scope="module")
def document(django_db_setup, django_db_blocker):
    with django_db_blocker.unblock():  # every request checks the connection
        return schemathesis.openapi.from_wsgi("/api/v1/openapi.json", get_wsgi_application())


def aim(case, route, target):
    """Random ids name nothing, and would never get past a 404."""
    if "{" in route.path:
        case.path_parameters = dict.fromkeys(case.path_parameters, target)
    for fields in (case.query, case.body):
        if isinstance(fields, dict) and "guild" in fields:
            fields.pop("actor", None)
            fields.update({n: v for n, v in route.example.items() if n in ("guild", "user")})


@pytest.mark.parametrize("route", ROUTES.values(), ids=ROUTES)
def test_no_request_gets_a_500_or_a_reply_off_its_schema(world, document, route):
    operation = document[f"/api/v1{route.path}"][route.method]
    target, statuses = world.target_of(route), set()
    headers = {"Authorization": f"Bearer {world.sam.key}"}

    for mode in GenerationMode:

        @settings(max_examples=EXAMPLES, phases=[Phase.generate])
        @given(operation.as_strategy(mode, headers=headers), st.sampled_from([True, False]))
        def send(case, is_aimed):
            if is_aimed:
                aim(case, route, target)
            statuses.add(case.call_and_validate(headers=headers, checks=CHECKS).status_code)

        send()
    assert statuses - {401, 403, 404}, "no request reached the route"
