"""The pages and routes that take a table from its source to its review, and the home page."""
