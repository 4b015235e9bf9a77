from django.db import migrations


class Migration(migrations.Migration):
    """Renames the model only. Its table keeps the released name."""

    dependencies = [("workbench", "0001_initial")]

    operations = [
        migrations.AlterModelTable("Standing", "workbench_standing"),
        migrations.RenameModel("Standing", "TableStatus"),
    ]
