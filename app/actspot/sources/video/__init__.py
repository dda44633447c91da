"""Ordinary video files."""
