"""The JSON API up to the review. Each route calls the service that the pages call."""
