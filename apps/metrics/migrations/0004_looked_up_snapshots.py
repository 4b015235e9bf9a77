from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("metrics", "0003_trials_and_accepted_tolerances")]

    operations = [
        migrations.AddField(
            model_name="reconciliation", name="looked_up_ids", field=models.JSONField(blank=True, default=dict)
        ),
        migrations.AddField(
            model_name="reconciliation", name="looked_up_fingerprints", field=models.JSONField(blank=True, default=dict)
        ),
    ]
