from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("governance", "0002_imports"),
        ("memories", "0003_list_indexes"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="erasure",
            index=models.Index(fields=["guild", "created_at"], name="erasure_recent"),
        ),
    ]
