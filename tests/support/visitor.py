"""A person's side of the console, without a browser."""

import re
from html import unescape
from html.parser import HTMLParser

from django.contrib.auth.models import User
from django.test import Client
from django.urls import reverse
from django.utils.html import strip_tags

from governance.access import actors, links
from governance.models import Membership
from tests.support.statements import statements_run

MARKUP = '<img src=x onerror="alert(1)">'


class Visitor(Client):
    """`url`, `read` and `submit` take a URL name, and put the guild before its other arguments."""

    def __init__(self, guild=None, user=None):
        super().__init__()
        self.guild, self.user = guild, user
        if user:
            self.force_login(user)

    def url(self, name, /, *arguments):
        return reverse(name, args=[self.guild.pk, *arguments] if self.guild else arguments)

    def read(self, name, /, *arguments, **query):
        """The words on the page."""
        response = self.get(self.url(name, *arguments), query)
        assert response.status_code == 200, (response.status_code, words_of(response))
        return words_of(response)

    def submit(self, name, /, *arguments, htmx=False, **form):
        headers = {"HX-Request": "true"} if htmx else {}
        return self.post(self.url(name, *arguments), form, headers=headers)

    def open_form(self, name, /, *arguments, **query):
        address = self.url(name, *arguments)
        return Tab(self, self.get(address, query))

    def queries(self, name, /, *arguments, **query):
        with statements_run() as captured:
            self.read(name, *arguments, **query)
        return len(captured)


class Tab(HTMLParser):
    """A page that stays open. `send` posts its fields as a browser would, with any changes."""

    def __init__(self, visitor, response):
        super().__init__()
        self.visitor, self.words, self.fields = visitor, words_of(response), {}
        self.status, self._open, self._unticked = response.status_code, None, {}
        self.address = response.wsgi_request.get_full_path()
        self.feed(response.text)

    def send(self, **changes):
        """The tab as it is afterwards, which is empty if it was sent elsewhere."""
        return Tab(self.visitor, self.visitor.post(self.address, self.fields | changes))

    def tick(self, name):
        self.fields[name] = self._unticked[name]
        return self

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag in ("select", "textarea"):
            self._open = (tag, given.get("name"))
        elif (
            tag == "option"
            and self._open
            and ("selected" in given or self._open[1] not in self.fields)
        ):
            self.fields[self._open[1]] = given["value"]
        elif tag == "input" and "name" in given and "disabled" not in given:
            is_choice = given.get("type") in ("checkbox", "radio")
            sent = self.fields if "checked" in given or not is_choice else self._unticked
            sent[given["name"]] = given.get("value", "on" if is_choice else "")

    def handle_data(self, data):
        if self._open and self._open[0] == "textarea":
            self.fields[self._open[1]] = data.removeprefix("\n")

    def handle_endtag(self, tag):
        if tag in ("select", "textarea"):
            self._open = None


def on_staff(guild, role, *, sees_private=False):
    user = User.objects.create_user(f"{role}{'-with-grant' * sees_private}-{guild.pk}")
    Membership.objects.create(user=user, guild=guild, role=role, sees_private=sees_private)
    return Visitor(guild, user)


def as_member(member):
    visitor = Visitor()
    assert visitor.post(links.for_member(actors.system(), member)).status_code == 302
    return visitor


def words_of(response):
    return re.sub(r"\s+", " ", unescape(strip_tags(response.text.replace("<", " <"))))
