"""Devices, the eager context, and preparing and running graphs."""
