"""Trains the motion embedding that taught actions are matched with."""
