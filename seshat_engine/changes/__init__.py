"""The change desk: stored evidence in, findings and a packet out. Nothing here reaches a warehouse."""
