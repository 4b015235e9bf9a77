from tests.engine.drafts.conftest import database, sales

__all__ = ["database", "sales"]
