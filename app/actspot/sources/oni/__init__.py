"""OpenNI recordings."""
