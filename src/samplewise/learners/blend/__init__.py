"""Our own model for tables: a weighted mean of a few members, each fitted once for every fold."""
