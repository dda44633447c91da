"""Folders of numbered pictures."""
