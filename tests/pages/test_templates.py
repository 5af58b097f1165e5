import re
from pathlib import Path

TEMPLATES = Path(__file__).parents[2] / "templates"


def test_no_posted_form_can_put_its_fields_in_the_address():
    posted = [
        form
        for template in TEMPLATES.rglob("*.html")
        for form in re.findall(r"<form\b[^>]*hx-post[^>]*>", template.read_text())
    ]

    assert posted
    assert [form for form in posted if not re.search(r'method="(post|dialog)"', form)] == []
