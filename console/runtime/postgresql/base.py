"""In transaction mode, PgBouncer may send each transaction to another server connection, so a
server-side cursor that outlives its transaction is lost.

Django's own remedy, DISABLE_SERVER_SIDE_CURSORS, would make a backup hold whole tables in memory.
"""

from typing import Any

from django.db.backends.postgresql import base


class DatabaseWrapper(base.DatabaseWrapper):
    def chunked_cursor(self) -> Any:
        if not self.in_atomic_block and not self._is_direct():
            return self.cursor()
        cursor: Any = super().chunked_cursor()
        # Closing it talks to the server, and Django would let psycopg's own error through.
        cursor.close = self.wrap_database_errors(cursor.close)
        return cursor

    def _is_direct(self) -> bool:
        """A pooler makes up the process id that it gives its client."""
        with self.cursor() as cursor:
            cursor.execute("SELECT pg_backend_pid()")
            return cursor.fetchone() == (self.connection.info.backend_pid,)
