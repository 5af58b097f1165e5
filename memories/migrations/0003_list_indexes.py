from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("memories", "0002_term_index"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(
                condition=models.Q(("due_at__isnull", False)), fields=["due_at"], name="memory_due"
            ),
        ),
        migrations.AddIndex(
            model_name="review",
            index=models.Index(fields=["guild", "state", "decided_at"], name="review_decided"),
        ),
    ]
