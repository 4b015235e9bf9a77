"""What workers do for each kind of job. Importing a module registers its handler."""

from apps.workbench.tasks import builds, changes, dry_run, export, inboxes, metrics, notices, profile, readings, upkeep

__all__ = ["builds", "changes", "dry_run", "export", "inboxes", "metrics", "notices", "profile", "readings", "upkeep"]
