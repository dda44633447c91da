"""The parts of the window. Each shows a presenter's state when it is refreshed, and passes on what the user does."""
