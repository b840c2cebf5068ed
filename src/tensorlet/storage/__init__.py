"""Filesystems by URL scheme, local copies of remote files, and the content-addressed cache."""
