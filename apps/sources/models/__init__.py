from apps.sources.models.connections import Connection, Tls
from apps.sources.models.deliveries import DESTROYED, Delivery, Mode, Upload
from apps.sources.models.tables import (
    ColumnRename,
    KnownColumn,
    Schedule,
    Snapshot,
    Table,
    looked_up_data_destroyed,
    table_ids_limited_against,
)

__all__ = [
    "DESTROYED",
    "ColumnRename",
    "Connection",
    "Delivery",
    "KnownColumn",
    "Mode",
    "Schedule",
    "Snapshot",
    "Table",
    "Tls",
    "Upload",
    "looked_up_data_destroyed",
    "table_ids_limited_against",
]
