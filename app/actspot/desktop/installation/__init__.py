"""Setting up an installation by eye: the zone, the triggers and the kiosk."""
