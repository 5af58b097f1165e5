from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("memories", "0003_list_indexes")]

    operations = [migrations.RenameModel("Receipt", "RecallLog")]
