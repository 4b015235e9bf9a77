from tests.seshat_engine.sql.conftest import database, sales

__all__ = ["database", "sales"]
