"""The pages, a package for each part of the work."""
