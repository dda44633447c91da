"""The one loop from frames to events, which the app, the kiosk, the command line and Python all run."""
