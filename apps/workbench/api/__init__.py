"""The JSON API. Each route calls the action that the pages call."""
