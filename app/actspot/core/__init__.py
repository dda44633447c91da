"""Records, settings, errors and the other pieces that every package uses."""
