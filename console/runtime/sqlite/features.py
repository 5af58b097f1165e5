from django.db.backends.sqlite3 import features


class DatabaseFeatures(features.DatabaseFeatures):
    # Otherwise Django prefetches a foreign key with one OR for each row, and SQLite refuses an
    # expression that is 1,000 deep. Every key here is one column, so this gives a plain IN.
    supports_tuple_lookups = True
