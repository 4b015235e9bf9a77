class Progress:
    """How long work says where it is and learns that it should stop. This one listens to nothing."""

    def report(self, stage: str, done: int = 0, total: int | None = None) -> None:
        """Raises `Cancelled` when the work should stop. Cheap enough to call once per batch or column."""

    @property
    def is_cancelled(self) -> bool:
        """Safe to read from any thread, for work that blocks in a query and must be interrupted from outside."""
        return False


SILENT = Progress()
