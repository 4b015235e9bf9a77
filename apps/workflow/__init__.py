"""Where a table stands, the lock around each change to it, and the inboxes. Later apps join in through `hooks`."""
