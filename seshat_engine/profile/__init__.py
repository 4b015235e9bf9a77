"""What a snapshot holds and what it means."""
