"""Small pieces of wording and markup that many templates share."""

from datetime import datetime
from typing import Any

from django import template
from django.forms import BoundField
from django.template.defaultfilters import date
from django.templatetags.static import static
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.timesince import timesince, timeuntil

from console.pages.fields import MemberField
from console.pages.guards import PageRequest
from governance.access.actors import Power
from governance.overview import Capped
from memories.language import masking
from memories.models import Member, Memory

register = template.Library()
register.filter("readable", masking.readable)


@register.simple_tag
def icon(name: str) -> SafeString:
    sprite = static("icons.svg")
    return format_html(
        '<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>', sprite, name
    )


@register.simple_tag(takes_context=True)
def guild_url(context: Any, name: str, *arguments: Any) -> str:
    return reverse(name, args=[context.request.guild.pk, *arguments])


@register.filter
def can(request: PageRequest, powers: str) -> bool:
    """`request|can:"EDIT PRIVATE"` asks for both."""
    return all(request.actor.can(Power[name], request.guild) for name in powers.split())


@register.filter
def may_read(request: PageRequest, memory: Memory) -> bool:
    return request.actor.may_read(memory, request.guild)


@register.simple_tag(takes_context=True)
def words(context: Any, memory: Memory) -> str:
    """A memory's text, if the reader may see it. Templates show it in no other way."""
    if memory.text.erased:
        return format_html('<span class="absent">{} Erased</span>', icon("erase"))
    if not may_read(context.request, memory):
        return format_html('<span class="absent">{} Private text</span>', icon("lock"))
    return masking.readable(memory.body)


@register.filter
def ago(moment: datetime | None) -> str:
    if moment is None:
        return "never"
    now = timezone.now()
    if abs((now - moment).total_seconds()) < 60:
        relative = "just now"
    elif moment < now:
        relative = f"{timesince(moment, depth=1)} ago"
    else:
        relative = f"in {timeuntil(moment, depth=1)}"
    exact = date(timezone.localtime(moment), "j F Y, H:i:s T")
    return format_html(
        '<time datetime="{}" title="{}">{}</time>', moment.isoformat(), exact, relative
    )


@register.filter
def percent(share: float) -> str:
    return f"{share:.0%}"


@register.filter
def chosen_member(field: BoundField) -> Member | None:
    assert isinstance(field.field, MemberField)
    return field.field.chosen(field.value())


@register.filter
def is_past(moment: datetime) -> bool:
    return moment < timezone.now()


@register.filter
def grouped(number: int) -> str:
    return str(number) if isinstance(number, Capped) else f"{number:,}"
