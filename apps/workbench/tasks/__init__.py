"""What workers do for each kind of job. Importing a module registers its handler."""

from apps.workbench.tasks import dry_run, export, metrics, notices, profile, readings, upkeep

__all__ = ["dry_run", "export", "metrics", "notices", "profile", "readings", "upkeep"]
