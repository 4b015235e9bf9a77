"""The unpivot, which turns columns into rows before any other rule. The rest of a map is about the rows it makes."""
