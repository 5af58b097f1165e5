from typing import Any

from django.apps import AppConfig
from django.db.models.signals import post_migrate


class MemoriesConfig(AppConfig):
    name = "memories"

    def ready(self) -> None:
        post_migrate.connect(self.lay_triggers, sender=self)

    def lay_triggers(self, **_: Any) -> None:
        from memories.ledger import guards
        from memories.rooms import changes

        guards.make_append_only(self.get_model("Event"))
        changes.lay_trigger()
