"""The private PostgreSQL and Valkey that `up` and `test` run, and the supervision of all processes."""
