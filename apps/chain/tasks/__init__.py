"""Background jobs up to the review. Importing a module registers its handlers."""

from apps.chain.tasks import dry_run, option_trials, profile, upkeep

__all__ = ["dry_run", "option_trials", "profile", "upkeep"]
