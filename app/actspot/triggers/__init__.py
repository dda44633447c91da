"""Live messages to other programs."""
