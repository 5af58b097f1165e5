from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from governance.transfer.exporting.service import ZIP, Download


def attachment(download: Download) -> StreamingHttpResponse:
    charset = "" if download.content_type == ZIP else "; charset=utf-8"
    headers = {
        "Content-Type": download.content_type + charset,
        "Content-Disposition": content_disposition_header(True, download.name),
        "Cache-Control": "no-store",
    }
    return StreamingHttpResponse(download.content, headers=headers)
