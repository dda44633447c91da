"""Draws the kiosk's full-screen window."""
