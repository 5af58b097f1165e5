from typing import Any

from django.db import migrations


def on_postgresql(statement: str) -> Any:
    def run(apps: Any, schema_editor: Any) -> None:
        if schema_editor.connection.vendor == "postgresql":
            schema_editor.execute(statement)

    return run


class Migration(migrations.Migration):
    """For searching a whole guild in the console. Recall does not use it."""

    dependencies = [("memories", "0001_initial")]

    operations = [
        migrations.RunPython(
            on_postgresql(
                "CREATE INDEX search_terms ON memories_searchentry "
                "USING gin (string_to_array(terms, ' '))"
            ),
            on_postgresql("DROP INDEX search_terms"),
        )
    ]
