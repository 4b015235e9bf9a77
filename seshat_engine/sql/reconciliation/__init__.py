"""Whether a deployed warehouse holds what the approved map makes of its bronze table."""
