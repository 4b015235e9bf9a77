"""Everything that works on data. Plain values go in and come out; nothing here imports Django."""
