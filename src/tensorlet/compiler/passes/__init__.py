"""Rewrites from function to function that need no input shapes."""
