from typing import Any

from django.apps import AppConfig
from django.db.models.signals import post_migrate


class MemoriesConfig(AppConfig):
    name = "memories"

    def ready(self) -> None:
        post_migrate.connect(self.protect_ledger, sender=self)

    def protect_ledger(self, **_: Any) -> None:
        from memories.ledger import guards

        guards.make_append_only(self.get_model("Event"))
