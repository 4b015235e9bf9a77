"""A row per background job, with its progress, heartbeat and cancel."""
