import django.contrib.postgres.fields
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("sources", "0004_record_encodings"),
    ]

    operations = [
        migrations.AddField(
            model_name="table",
            name="looks_up",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.CharField(max_length=63), blank=True, default=list, size=None
            ),
        ),
    ]
