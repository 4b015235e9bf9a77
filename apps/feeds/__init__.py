"""Watches the data that keeps arriving: judges it by the map, and tells the owner what breaks or is late."""
