"""The console's import, with the worker's tasks called in its place."""

import json
import os
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from governance.models import Import, Membership
from governance.transfer import tasks
from governance.transfer.importing import jobs, loading, running, uploads
from memories.inputs import MAX_UPLOAD_BYTES
from memories.models import Memory
from tests.support.stores import places_holding
from tests.support.visitor import words_of
from tests.transfer.samples import mem0

FILE = mem0("Keeps a quokka", "Keeps a quokka", "Plays the oboe")


@pytest.fixture
def upload(administrator, settings):
    def send(content=FILE, format="mem0", **fields):
        file = SimpleUploadedFile("sams-secrets.json", json.dumps(content).encode())
        assert (
            administrator.submit("imports", format=format, file=file, **fields).status_code == 302
        )
        return work(Import.objects.latest("created_at"))

    yield send
    for left in settings.UPLOADS.iterdir():
        left.unlink()


def work(job):
    tasks.run_import(str(job.pk))
    job.refresh_from_db()
    return job


def confirmed(visitor, job):
    visitor.submit("confirm_import", job.pk)
    job.refresh_from_db()
    return job


def an_hour_passes():
    Import.objects.update(heartbeat_at=timezone.now() - timedelta(hours=1))


def test_a_preview_comes_first_and_a_report_after(upload, administrator, settings):
    job = upload()
    preview = administrator.read("import", job.pk)
    assert "2 Memories to import" in preview
    assert "Result 2 It repeats an earlier row" in preview
    assert not Memory.objects.exists()

    work(confirmed(administrator, job))
    assert "2 Memories imported 1 Skipped" in administrator.read("import", job.pk)
    report = administrator.get(administrator.url("skipped_rows", job.pk)).getvalue()
    assert report.endswith(b'"result 2","it repeats an earlier row"\r\n')
    assert not list(settings.UPLOADS.iterdir())
    assert not places_holding("sams-secrets")


def test_undoing_it_leaves_no_word_behind(upload, administrator):
    job = work(confirmed(administrator, upload()))
    assert "2 erased" in administrator.read("undo_import", job.pk)
    administrator.submit("undo_import", job.pk)
    assert not places_holding("quokka")


def test_a_wrong_file_is_explained_and_deleted(upload, administrator):
    page = administrator.read("import", upload(format="discord").pk)
    assert "The file is not from DiscordChatExporter" in page
    assert not places_holding("quokka")


def test_a_missing_option_is_called_by_its_label(upload, administrator):
    page = administrator.read("import", upload(format="chatgpt").pk)
    assert "Member's user id: a ChatGPT export does not say whose" in page


@pytest.mark.parametrize("what_happens", ["cancel", "wait", "erase"])
def test_an_unconfirmed_file_is_deleted(upload, administrator, bot, what_happens):
    job = upload()
    tasks.resume_imports()
    assert places_holding("quokka")
    {
        "cancel": lambda: administrator.submit("cancel_import", job.pk),
        "wait": an_hour_passes,
        "erase": lambda: bot.post("/members/erase", persona=...),
    }[what_happens]()
    tasks.resume_imports()
    assert not places_holding("quokka")
    assert administrator.submit("confirm_import", job.pk).status_code == 409


def test_a_file_left_by_a_dead_web_server_is_deleted(database, settings):
    stray = settings.UPLOADS / "tmp1.upload"
    stray.write_text("quokka")
    os.utime(stray, (0, 0))
    tasks.resume_imports()
    assert not stray.exists()


@pytest.fixture
def halfway(upload, administrator, monkeypatch):
    """An import, and the steps that its worker has still to take."""
    monkeypatch.setattr(loading, "ROWS_AT_ONCE", 2)
    job = confirmed(administrator, upload())
    steps = running.run(tasks._whoever_asked(job), job, uploads.path_of(job))
    next(steps)
    return Import.objects.get(), steps


def test_progress_is_shown_while_it_runs(halfway, administrator):
    assert "2 of 3 rows" in administrator.read("import", halfway[0].pk)


def test_another_worker_resumes_where_a_dead_one_stopped(halfway):
    job, _ = halfway
    assert work(job).state == "running"
    an_hour_passes()
    assert (work(job).state, job.brought) == ("done", {"memories": 2})
    assert [row.place for row in jobs.skipped(job)] == ["result 2"]


def test_cancelling_stops_a_running_import(halfway, administrator):
    job, steps = halfway
    administrator.submit("cancel_import", job.pk)
    assert not list(steps)
    assert work(job).state == "cancelled"
    assert job.can_be_undone


def test_it_does_not_run_for_someone_who_has_lost_the_role(upload, administrator):
    job = confirmed(administrator, upload())
    Membership.objects.update(role="auditor")
    assert work(job).state == "failed"
    assert not Memory.objects.exists()


def test_a_file_over_the_limit_is_refused_before_it_is_read(administrator):
    too_long = {"CONTENT_LENGTH": str(MAX_UPLOAD_BYTES + 1)}
    response = administrator.post(administrator.url("imports"), {"format": "mem0"}, **too_long)
    assert response.status_code == 413
    assert "200 MB" in response.text


def test_the_form_asks_for_a_file(administrator):
    response = administrator.submit("imports", format="mem0")
    assert response.status_code == 422
    assert "required" in words_of(response)


def test_only_this_guilds_administrators_reach_an_import(upload, reviewer, outsider):
    job = upload()
    for name in ("import", "confirm_import", "cancel_import", "undo_import", "skipped_rows"):
        assert reviewer.submit(name, job.pk).status_code == 403
        assert outsider.submit(name, job.pk).status_code == 404
