import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import memories.models.memory


class Migration(migrations.Migration):
    dependencies = [
        ("governance", "0001_initial"),
        ("memories", "0002_term_index"),
    ]

    operations = [
        migrations.CreateModel(
            name="Import",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=memories.models.memory.new_id, primary_key=True, serialize=False
                    ),
                ),
                ("actor", models.CharField(max_length=64)),
                ("format", models.CharField(max_length=16)),
                ("options", models.JSONField(default=dict)),
                ("uploaded", models.BooleanField(default=False)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("checking", "Reading the file"),
                            ("ready", "Waiting for you to confirm"),
                            ("running", "Importing"),
                            ("done", "Imported"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                            ("undone", "Undone"),
                        ],
                        db_index=True,
                        default="checking",
                        max_length=16,
                    ),
                ),
                ("error", models.TextField(blank=True)),
                ("total", models.PositiveBigIntegerField(default=0)),
                ("position", models.PositiveBigIntegerField(default=0)),
                ("brought", models.JSONField(default=dict)),
                ("notes", models.JSONField(default=list)),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("heartbeat_at", models.DateTimeField(null=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("confirmed_at", models.DateTimeField(null=True)),
                (
                    "guild",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="imports",
                        to="memories.guild",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SkippedRow",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("place", models.CharField(max_length=100)),
                ("reason", models.CharField(max_length=300)),
                (
                    "job",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="skipped",
                        to="governance.import",
                    ),
                ),
            ],
        ),
    ]
