"""Joint angles and repetitions, measured from poses."""
