"""A member's receipt for an erasure, at an address that outlasts their visit."""

from contextlib import suppress
from uuid import UUID

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from console.pages import visits
from console.pages.guards import PageRequest, member_page, page
from governance.erasure import receipt_links
from governance.erasure import service as erasure
from memories.errors import RefusedError


@member_page
def own(request: PageRequest, erasure_id: UUID) -> HttpResponse:
    made = erasure.find(request.actor, request.guild, erasure_id)
    return redirect("lasting_receipt", made.pk, receipt_links.token_of(made.pk))


@login_not_required
@page
def lasting(request: PageRequest, erasure_id: UUID, token: str) -> HttpResponse:
    """Anyone who has the link can open it, so it shows no name and nothing that was said."""
    made, is_visiting = receipt_links.open_with(erasure_id, token), False
    with suppress(RefusedError):
        is_visiting = visits.member_of(request) == made.member
    link = settings.PUBLIC_URL + reverse("lasting_receipt", args=[erasure_id, token])
    context = {"erasure": made, "link": link, "is_visiting": is_visiting}
    return render(request, "portal/receipt.html", context)
