from django.db import migrations


class Migration(migrations.Migration):
    """Renames models only. Their tables keep the released names."""

    dependencies = [("sources", "0001_initial")]

    operations = [
        migrations.AlterModelTable("Column", "sources_column"),
        migrations.RenameModel("Column", "KnownColumn"),
    ]
