"""Keypoint files: poses that were measured already, as arrays in an .npz file."""
