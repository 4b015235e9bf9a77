import pgtrigger.compiler
import pgtrigger.migrations
from django.db import migrations


class Migration(migrations.Migration):
    """Renames models, but not their tables. A trigger's name comes from its model's, so each is made again."""

    dependencies = [("changes", "0001_initial")]

    operations = [
        migrations.AlterModelTable("Verdict", "changes_verdict"),
        migrations.RenameModel("Verdict", "PacketVerdict"),
        pgtrigger.migrations.RemoveTrigger(
            model_name="packetverdict",
            name="append_only",
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="packetverdict",
            trigger=pgtrigger.compiler.Trigger(
                name="append_only",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="RAISE EXCEPTION '% is append-only', TG_TABLE_NAME;",
                    hash="ff246b00f860201e99fb5e694bd50c128c5711bc",
                    level="STATEMENT",
                    operation="UPDATE OR DELETE OR TRUNCATE",
                    pgid="pgtrigger_append_only_e509e",
                    table="changes_verdict",
                    when="BEFORE",
                ),
            ),
        ),
    ]
