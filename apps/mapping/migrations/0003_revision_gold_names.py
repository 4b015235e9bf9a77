import django.contrib.postgres.fields
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("mapping", "0002_teamdefault")]

    operations = [
        migrations.AddField(
            model_name="revision",
            name="gold_names",
            field=django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), default=list, size=None),
        ),
    ]
