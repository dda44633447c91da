"""Matroska recordings of depth cameras: reading them, and writing our own."""
