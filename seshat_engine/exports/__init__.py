"""Everything that goes to git, and the check that a repository still holds what was approved."""
