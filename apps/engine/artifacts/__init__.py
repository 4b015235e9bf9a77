"""The files that go to git."""
