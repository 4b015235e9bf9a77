"""Numbers each table's deliveries. Until now each replaced all, so a snapshot has rows from just one."""

from collections import Counter

from django.apps.registry import Apps
from django.db import migrations


def number_deliveries(apps: Apps, schema_editor: object) -> None:
    deliveries, snapshots = apps.get_model("sources", "Delivery").objects, apps.get_model("sources", "Snapshot").objects
    numbers = Counter[str]()
    for delivery in deliveries.exclude(confirmed_at=None).exclude(meant_for=None).order_by("confirmed_at"):
        numbers[delivery.meant_for_id] += 1
        delivery.number = numbers[delivery.meant_for_id]
        delivery.save(update_fields=["number"])
        snapshots.filter(delivery=delivery).update(delivery_numbers=[delivery.number])
    for table in apps.get_model("sources", "Table").objects.filter(pk__in=numbers):
        earlier = deliveries.filter(meant_for=table).exclude(number=None)
        if not table.connection_id:
            from_warehouse = snapshots.filter(table=table).exclude(connection=None).order_by("created_at").last()
            earlier = earlier.filter(confirmed_at__lt=from_warehouse.created_at) if from_warehouse else earlier.none()
        table.first_delivery = earlier.count() + 1
        table.save(update_fields=["first_delivery"])
    # A correction of the reading that still waits is known by the key that it shares with the files it was made from.
    for delivery in deliveries.filter(confirmed_at=None).exclude(meant_for=None):
        keys = delivery.uploads.exclude(locked_key="").values("locked_key")
        delivery.corrects = (
            deliveries.exclude(number=None).filter(uploads__locked_key__in=keys).order_by("number").last()
        )
        delivery.save(update_fields=["corrects"])


class Migration(migrations.Migration):
    dependencies = [("sources", "0006_deliveries")]

    operations = [migrations.RunPython(number_deliveries, migrations.RunPython.noop)]
