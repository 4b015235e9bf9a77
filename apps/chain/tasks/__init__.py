"""Background jobs up to the review. Importing a module registers its handlers."""

from apps.chain.tasks import dry_run, profile, trials, upkeep

__all__ = ["dry_run", "profile", "trials", "upkeep"]
