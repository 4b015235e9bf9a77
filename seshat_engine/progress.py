class Progress:
    """Lets a long task report progress and notice cancellation. This base class does nothing."""

    def report(self, stage: str, done: int = 0, total: int | None = None) -> None:
        """Raises `Cancelled` when the work should stop. Cheap enough to call once per batch or column."""

    @property
    def is_cancelled(self) -> bool:
        """Safe to read from any thread, for work that blocks in a query and must be interrupted from outside."""
        return False


SILENT = Progress()
