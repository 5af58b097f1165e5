import sqlite3


class Scratch:
    """A set that spills to a nameless temporary file, so that memory stays flat.

    It is for ids and digests, never for text.
    """

    def __init__(self) -> None:
        self.database = sqlite3.connect("", check_same_thread=False)  # steps take turns
        self.database.execute("CREATE TABLE seen (key TEXT PRIMARY KEY) WITHOUT ROWID")

    def has(self, *key: object) -> bool:
        query = "SELECT 1 FROM seen WHERE key = ?"
        return bool(self.database.execute(query, [repr(key)]).fetchone())

    def is_first(self, *key: object) -> bool:
        """Whether the key is new. From now on it is not."""
        query = "INSERT OR IGNORE INTO seen VALUES (?)"
        return bool(self.database.execute(query, [repr(key)]).rowcount)

    def close(self) -> None:
        self.database.close()
