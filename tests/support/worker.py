"""The tasks that wait in the folder broker, run in the test's own process."""

from queue import Empty

from django.conf import settings

from console.celery import app


def take(queue):
    """The name and arguments of the next task in that queue, or None."""
    with (
        app.connection_for_read() as broker,
        broker.SimpleQueue(settings.QUEUE_NAMES[queue], no_ack=True) as waiting,
    ):
        try:
            message = waiting.get_nowait()
        except Empty:
            return None
        return message.headers["task"], message.payload[0]


def work_off(*queues):
    """Run what waits, and what that sends, until nothing does. Gives the names of the tasks."""
    app.loader.import_default_modules()
    done = []
    while task := next(filter(None, map(take, queues or settings.QUEUE_NAMES)), None):
        name, arguments = task
        app.tasks[name](*arguments)
        done.append(name.rpartition(".")[2])
    return done
