import re

from tests.support.service import ROOT


def test_no_posted_form_can_put_its_fields_in_the_address():
    posted = [
        form
        for template in ROOT.glob("templates/**/*.html")
        for form in re.findall(r"<form\b[^>]*hx-post[^>]*>", template.read_text())
    ]

    assert posted
    assert [form for form in posted if not re.search(r'method="(post|dialog)"', form)] == []
