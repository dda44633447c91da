"""RealSense recordings, and what they share with the live camera. All of it needs pyrealsense2."""
