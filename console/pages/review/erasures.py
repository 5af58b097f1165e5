"""The receipts of erasures, each of which can be verified again."""

from uuid import UUID

from django.http import HttpResponse

from console.pages.guards import PageRequest, guild_page
from console.pages.paging import page_of
from console.pages.responses import done, show
from governance import audit
from governance.erasure import proof
from governance.erasure import service as erasure


@guild_page()
def listing(request: PageRequest) -> HttpResponse:
    receipts = erasure.erasures(request.actor, request.guild).select_related(None)
    page = page_of(request, receipts.prefetch_related("member__name", "persona"))
    names = audit.names_of({receipt.actor for receipt in page.rows})
    rows = [(receipt, names[receipt.actor]) for receipt in page.rows]
    return show(request, "erasures/list.html", page=page, rows=rows)


@guild_page()
def one(request: PageRequest, erasure_id: UUID) -> HttpResponse:
    receipt = erasure.find(request.actor, request.guild, erasure_id)
    if request.method == "POST":
        is_clean = proof.verify_again(request.actor, receipt).is_clean
        outcome = "nothing is left" if is_clean else "something is left"
        return done(request, f"Checked again: {outcome}.", request.path)
    by = audit.names_of([receipt.actor])[receipt.actor]
    return show(request, "erasures/one.html#receipt", erasure=receipt, by=by)
