"""Converts the public copies of the sets of real motion to keypoint files."""
