"""Scoring a data set. Sources are read in chunks, and each chunk becomes one part of the output."""
