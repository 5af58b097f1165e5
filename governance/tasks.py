from celery import shared_task
from django.core.management import call_command
from django.utils import timezone

from governance.erasure import service as erasure
from governance.models import Link
from governance.operations import retention
from memories.models import Guild


@shared_task
def finish_erasures() -> None:
    for pending in erasure.unfinished():
        erasure.finish(pending)


@shared_task
def enforce_retention() -> None:
    for guild in Guild.objects.all():
        retention.enforce(guild)
    Link.objects.filter(expires_at__lt=timezone.now()).delete()
    call_command("clearsessions")
