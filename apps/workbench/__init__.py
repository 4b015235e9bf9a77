"""The pages and actions that span several apps."""
