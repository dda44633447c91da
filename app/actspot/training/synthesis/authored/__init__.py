"""Motion written by rule, with random variation, for what the data sets lack."""
