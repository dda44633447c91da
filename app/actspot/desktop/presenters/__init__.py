"""What the app knows and does, with no Qt. Unless a docstring names another thread, call these on the owner's."""
