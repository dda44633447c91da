"""From frames to tracked people: poses from colour, silhouettes from depth."""
