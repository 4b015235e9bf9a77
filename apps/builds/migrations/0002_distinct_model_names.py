import pgtrigger.compiler
import pgtrigger.migrations
from django.db import migrations


class Migration(migrations.Migration):
    """Renames models, but not their tables. A trigger's name comes from its model's, so each is made again."""

    dependencies = [("builds", "0001_initial")]

    operations = [
        migrations.AlterModelTable("Receipt", "builds_receipt"),
        migrations.RenameModel("Receipt", "BuildReceipt"),
        migrations.AlterModelTable("Reconciliation", "builds_reconciliation"),
        migrations.RenameModel("Reconciliation", "WarehouseReconciliation"),
        migrations.AlterModelTable("Explanation", "builds_explanation"),
        migrations.RenameModel("Explanation", "WarehouseExplanation"),
        pgtrigger.migrations.RemoveTrigger(
            model_name="buildreceipt",
            name="append_only",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="warehouseexplanation",
            name="append_only",
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="warehousereconciliation",
            name="append_only",
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="buildreceipt",
            trigger=pgtrigger.compiler.Trigger(
                name="append_only",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="RAISE EXCEPTION '% is append-only', TG_TABLE_NAME;",
                    hash="1441e5ee8a30310d736743a4be5836bcb46cc481",
                    level="STATEMENT",
                    operation="UPDATE OR DELETE OR TRUNCATE",
                    pgid="pgtrigger_append_only_ee504",
                    table="builds_receipt",
                    when="BEFORE",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="warehouseexplanation",
            trigger=pgtrigger.compiler.Trigger(
                name="append_only",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="RAISE EXCEPTION '% is append-only', TG_TABLE_NAME;",
                    hash="c644ee9eca74b7bd883eda72773166596dc2f976",
                    level="STATEMENT",
                    operation="UPDATE OR DELETE OR TRUNCATE",
                    pgid="pgtrigger_append_only_283e2",
                    table="builds_explanation",
                    when="BEFORE",
                ),
            ),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name="warehousereconciliation",
            trigger=pgtrigger.compiler.Trigger(
                name="append_only",
                sql=pgtrigger.compiler.UpsertTriggerSql(
                    func="RAISE EXCEPTION '% is append-only', TG_TABLE_NAME;",
                    hash="f5a5f5c3f029984273a6f9405c3a78d116976701",
                    level="STATEMENT",
                    operation="UPDATE OR DELETE OR TRUNCATE",
                    pgid="pgtrigger_append_only_c5b20",
                    table="builds_reconciliation",
                    when="BEFORE",
                ),
            ),
        ),
    ]
