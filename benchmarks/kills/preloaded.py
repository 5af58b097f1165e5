"""What the fork server imports once, so that starting a process again costs little."""

import gc

import console.wsgi  # noqa: F401
from console.celery import app

app.loader.import_default_modules()
gc.freeze()
