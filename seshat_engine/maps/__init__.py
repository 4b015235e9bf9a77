"""The map: its document, the steps that decide it and the dry run that tries it."""
