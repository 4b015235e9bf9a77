from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("metrics", "0002_consent")]

    operations = [
        migrations.RemoveField(model_name="reconciliation", name="scope"),
        migrations.AddField(
            model_name="reconciliation", name="scope_json", field=models.JSONField(default=dict), preserve_default=False
        ),
    ]
