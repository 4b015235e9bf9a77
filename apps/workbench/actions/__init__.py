"""What people and jobs do to a table. Pages, the API and commands all call these; each is one transaction."""
