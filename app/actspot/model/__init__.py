"""The kinds of model, and their file."""
