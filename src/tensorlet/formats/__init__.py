"""Bytes: the protobuf schema, tensor bundles and records."""
