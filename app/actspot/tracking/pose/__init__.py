"""Finds and tracks poses in colour."""
