"""Maintenance of an instance: backups, keys and diagnosis. These modules need Django loaded."""
