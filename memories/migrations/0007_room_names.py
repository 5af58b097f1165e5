from typing import Any

from django.db import migrations, models


def keep_names_given_in_public(apps: Any, _: Any) -> None:
    """Only for those who spoke nowhere else: any other name may have been given in private."""
    Member, Message, RoomName, Text = (
        apps.get_model("memories", name) for name in ("Member", "Message", "RoomName", "Text")
    )
    said = Message.objects.filter(member=models.OuterRef("pk"))
    named = (
        Member.objects.filter(~models.Exists(said.exclude(room_kind="public")), name__body__gt="")
        .annotate(last_room=models.Subquery(said.order_by("-sent_at").values("room")[:1]))
        .exclude(last_room=None)
    )
    for member_id, name, room_id in named.values_list("pk", "name__body", "last_room"):
        text = Text.objects.create(member_id=member_id, body=name)
        RoomName.objects.create(member_id=member_id, room_id=room_id, room_kind="public", text=text)


class Migration(migrations.Migration):
    dependencies = [("memories", "0006_community")]

    operations = [migrations.RunPython(keep_names_given_in_public, migrations.RunPython.noop)]
