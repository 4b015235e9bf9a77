"""A table's status, the lock around each change to it, and the inboxes. Later apps register through `hooks.py`."""
