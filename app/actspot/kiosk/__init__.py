"""The kiosk: `engine` holds all that needs no Qt, and `screen` draws it."""
