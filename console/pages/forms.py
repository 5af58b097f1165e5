"""The base of every form that changes something. It refuses to overwrite what it did not show."""

import hashlib
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.safestring import SafeString

STALE = "This was changed after you opened the form, so nothing is saved. Check it, and save again."


class Form(forms.Form):
    """It carries a digest of each initial value, and is refused if one differs when it is posted.

    components/form_errors.html renders the digests. A refused form shows the values as they are
    now, and can then be saved.
    """

    def opened_with(self) -> SafeString:
        digests = QueryDict(mutable=True)
        digests.update(self._digests())
        return forms.HiddenInput().render(self.add_prefix("opened_with"), digests.urlencode())

    def full_clean(self) -> None:
        stale = self._stale_fields()
        for field in stale:
            if field.widget_type != "textarea":  # what someone has written is not thrown away
                self._show_current(field)
        super().full_clean()
        for field in stale:
            is_kept = field.widget_type == "textarea"
            now = f"It now reads: “{_current(field)}”" if is_kept else "This is its value now."
            self.add_error(field.name, now)
        if stale:
            self.add_error(None, STALE)

    def _digests(self) -> dict[str, str]:
        return {
            name: hashlib.sha256(str(self.initial.get(name)).encode()).hexdigest()[:8]
            for name in self.fields
        }

    def _stale_fields(self) -> list[forms.BoundField]:
        then = QueryDict(self.data.get(self.add_prefix("opened_with"), ""))
        return [self[name] for name, now in self._digests().items() if then.get(name, now) != now]

    def _show_current(self, field: forms.BoundField) -> None:
        value, data = _current(field), QueryDict(mutable=True)
        data.update(self.data)
        data.setlist(field.html_name, [*map(str, value if isinstance(value, list) else [value])])
        self.data = data


def _current(field: forms.BoundField) -> Any:
    value = field.field.prepare_value(field.initial)
    return "" if value is None else value
