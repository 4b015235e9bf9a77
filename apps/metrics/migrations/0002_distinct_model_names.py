import pgtrigger.compiler
import pgtrigger.migrations
from django.db import migrations


class Migration(migrations.Migration):
    """Renames models, but not their tables. A trigger's name comes from its model's, so each is made again."""

    dependencies = [("metrics", "0001_initial")]

    operations = [
        migrations.AlterModelTable("Verdict", "metrics_verdict"),
        migrations.RenameModel("Verdict", "DefinitionVerdict"),
        pgtrigger.migrations.RemoveTrigger(
            model_name="definitionverdict",
            name="append_only",
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="definitionverdict",
            trigger=pgtrigger.compiler.Trigger(
                name="append_only",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="RAISE EXCEPTION '% is append-only', TG_TABLE_NAME;",
                    hash="92732c9cca378dfb95264709f68cb3f5b3f919b2",
                    level="STATEMENT",
                    operation="UPDATE OR DELETE OR TRUNCATE",
                    pgid="pgtrigger_append_only_29111",
                    table="metrics_verdict",
                    when="BEFORE",
                ),
            ),
        ),
    ]
