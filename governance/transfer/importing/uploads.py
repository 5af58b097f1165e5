"""An uploaded file is kept only while its import needs it, since nothing erases words from it."""

import time
from contextlib import suppress

from django.conf import settings
from django.core.files import File
from django.core.files.base import ContentFile
from django.core.files.storage import FileSystemStorage
from pydantic import TypeAdapter

from governance.models import Import
from governance.transfer.formats.rows import Sample, unreadable
from memories.inputs import MAX_UPLOAD_BYTES

ABANDONED_AFTER_SECONDS = 300  # without a byte more, by a web server that has died
_SAMPLES = TypeAdapter(list[Sample])


def keep(job: Import, upload: "File[bytes]") -> None:
    if upload.size > MAX_UPLOAD_BYTES:
        raise unreadable("is larger than 200 MB; import it from the command line")
    _storage().save(job.file.name, upload)


def keep_samples(job: Import, samples: list[Sample]) -> None:
    _storage().save(job.samples_file.name, ContentFile(_SAMPLES.dump_json(samples)))


def samples_of(job: Import) -> list[Sample]:
    try:
        return _SAMPLES.validate_json(job.samples_file.read_bytes())
    except FileNotFoundError:
        return []


def discard_strays() -> None:
    unfinished = Import.objects.filter(state__in=Import.UNFINISHED)
    needed = {path for job in unfinished for path in job.files}
    for path in set(settings.UPLOADS.iterdir()) - needed:
        with suppress(FileNotFoundError):
            if path.stat().st_mtime < time.time() - ABANDONED_AFTER_SECONDS:
                path.unlink()


def _storage() -> FileSystemStorage:
    return FileSystemStorage(settings.UPLOADS, file_permissions_mode=0o600, allow_overwrite=True)
