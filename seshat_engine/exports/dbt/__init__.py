"""The SQL drafts as a dbt project."""
