from contextlib import contextmanager

from django.db import connection

UNCOUNTED = ("BEGIN", "SAVEPOINT", "RELEASE", "SELECT pg_backend_pid")


@contextmanager
def statements_run():
    """But for those that open a transaction or a cursor, in which the databases differ."""
    run = []

    def note(execute, sql, *rest):
        if not sql.startswith(UNCOUNTED):
            run.append(sql)
        return execute(sql, *rest)

    with connection.execute_wrapper(note):
        yield run
