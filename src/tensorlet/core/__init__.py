"""The error table, dtypes, shapes, settings and limits."""
