from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("workbench", "0001_initial")]

    operations = [
        migrations.AlterField(
            model_name="inboxitem",
            name="kind",
            field=models.CharField(
                choices=[
                    ("review", "Maps to review"),
                    ("question", "Questions to answer"),
                    ("change", "From the change desk"),
                    ("draft", "Your tables to finish"),
                ],
                max_length=10,
            ),
        ),
    ]
