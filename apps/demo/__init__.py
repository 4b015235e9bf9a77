"""Made-up tables and colleagues for `up --demo`. Installed in the demo instance only."""
