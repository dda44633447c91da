"""Metrics, and the reports of a model's accuracy."""
