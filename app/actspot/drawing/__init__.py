"""Functions that draw with a QPainter. They keep no state, and take their sizes from the caller."""
