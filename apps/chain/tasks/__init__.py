"""What workers do up to the review. Importing a module registers its handler."""

from apps.chain.tasks import dry_run, profile, trials, upkeep

__all__ = ["dry_run", "profile", "trials", "upkeep"]
