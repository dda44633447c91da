"""Makes training examples: splices motion into streams, and films it with simulated cameras."""
