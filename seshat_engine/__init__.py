"""The data library: readers, profile, maps, SQL, metrics and exports. Nothing here imports Django."""
