import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("memories", "0005_encoder"),
    ]

    operations = [
        migrations.CreateModel(
            name="Echo",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("start", models.PositiveIntegerField()),
                ("end", models.PositiveIntegerField()),
                ("erasure", models.UUIDField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="RoomName",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "room_kind",
                    models.CharField(
                        choices=[
                            ("dm", "Direct message"),
                            ("group", "Private group"),
                            ("public", "Public room"),
                            ("unknown", "Unknown kind"),
                        ],
                        max_length=16,
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="member",
            name="stamp",
            field=models.BigIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="member",
            name="withdrawn",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="message",
            name="addressed",
            field=models.BooleanField(default=True),
        ),
        migrations.AddField(
            model_name="message",
            name="reply_to",
            field=models.CharField(blank=True, default="", max_length=200),
        ),
        migrations.AddIndex(
            model_name="member",
            index=models.Index(fields=["guild", "stamp"], name="member_stamp"),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(fields=["room", "sent_at"], name="message_room"),
        ),
        migrations.AddField(
            model_name="echo",
            name="reply",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="echoes",
                to="memories.message",
            ),
        ),
        migrations.AddField(
            model_name="echo",
            name="source",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="echoed_by",
                to="memories.message",
            ),
        ),
        migrations.AddField(
            model_name="roomname",
            name="member",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="room_names",
                to="memories.member",
            ),
        ),
        migrations.AddField(
            model_name="roomname",
            name="room",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="memories.room",
            ),
        ),
        migrations.AddField(
            model_name="roomname",
            name="text",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="memories.text",
            ),
        ),
        migrations.AddIndex(
            model_name="echo",
            index=models.Index(
                condition=models.Q(("erasure__isnull", False)),
                fields=["erasure"],
                name="echo_erasure",
            ),
        ),
    ]
