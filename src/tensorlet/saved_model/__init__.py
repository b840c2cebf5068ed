"""Loading, saving and freezing models."""
