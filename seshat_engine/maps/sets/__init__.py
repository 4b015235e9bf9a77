"""From a question about several related tables to the maps that answer it."""
