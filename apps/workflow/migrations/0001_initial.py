import django.contrib.postgres.fields
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("sources", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Standing",
            fields=[
                (
                    "table",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="sources.table",
                    ),
                ),
                (
                    "stage",
                    models.CharField(
                        choices=[
                            ("profiling", "Profiling"),
                            ("mapping", "Mapping"),
                            ("questions", "Open questions"),
                            ("ready", "Ready to submit"),
                            ("review", "In review"),
                            ("rejected", "Rejected"),
                            ("approved", "Approved"),
                            ("exported", "Approved, in git"),
                        ],
                        max_length=10,
                    ),
                ),
                ("blocker", models.TextField(blank=True)),
                ("next_action", models.TextField()),
                ("next_url", models.TextField()),
                ("warnings", models.JSONField(default=list)),
                ("row_count", models.BigIntegerField(null=True)),
                ("updated_at", models.DateTimeField(auto_now=True)),
            ],
        ),
        migrations.CreateModel(
            name="InboxItem",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(max_length=200)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("review", "Maps to review"),
                            ("question", "Questions to answer"),
                            ("change", "From the change desk"),
                            ("draft", "Your tables to finish"),
                        ],
                        max_length=10,
                    ),
                ),
                ("role", models.CharField(blank=True, max_length=20)),
                (
                    "barred_ids",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.BigIntegerField(), default=list, size=None
                    ),
                ),
                ("text", models.TextField()),
                ("url", models.TextField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("is_announced", models.BooleanField(default=False)),
                (
                    "person",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "table",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="inbox_items", to="sources.table"
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
                "constraints": [models.UniqueConstraint(fields=("table", "key"), name="one_inbox_item_per_key")],
            },
        ),
    ]
