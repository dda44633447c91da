"""Runs classifiers of whole clips, the papers' and ours, on a stream."""
