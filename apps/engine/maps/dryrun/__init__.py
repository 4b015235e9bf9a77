"""Trying a map on every row of a snapshot."""

from apps.engine.maps.dryrun.cache import forget
from apps.engine.maps.dryrun.ledger import dry_run

__all__ = ["dry_run", "forget"]
