"""Finds and tracks silhouettes in depth."""
