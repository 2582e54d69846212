"""The step bench, the tuner, and the trials that gains are judged by."""
