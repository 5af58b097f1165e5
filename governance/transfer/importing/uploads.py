"""An uploaded file is kept only while its import needs it, since nothing erases words from it."""

import time
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.core.files import File
from django.core.files.storage import FileSystemStorage

from governance.models import Import
from governance.transfer.formats.rows import unreadable
from memories.inputs import MAX_UPLOAD_BYTES

ABANDONED_AFTER_SECONDS = 300  # without a byte more, by a web server that has died


def path_of(job: Import) -> Path:
    return settings.UPLOADS / str(job.pk)


def keep(job: Import, upload: "File[bytes]") -> None:
    if upload.size > MAX_UPLOAD_BYTES:
        raise unreadable("is larger than 200 MB; import it from the command line")
    FileSystemStorage(settings.UPLOADS, file_permissions_mode=0o600).save(str(job.pk), upload)


def discard(job: Import) -> None:
    path_of(job).unlink(missing_ok=True)


def discard_strays() -> None:
    unfinished = Import.objects.filter(state__in=Import.UNFINISHED)
    needed = {path_of(job) for job in unfinished}
    for path in set(settings.UPLOADS.iterdir()) - needed:
        with suppress(FileNotFoundError):
            if path.stat().st_mtime < time.time() - ABANDONED_AFTER_SECONDS:
                path.unlink()
