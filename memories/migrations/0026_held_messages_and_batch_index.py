from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("memories", "0025_incident_reasons"),
    ]

    operations = [
        migrations.AddField(
            model_name="memory",
            name="may_be_blocked",
            field=models.BooleanField(default=False),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(
                condition=models.Q(("batch__isnull", False)), fields=["batch"], name="message_batch"
            ),
        ),
    ]
