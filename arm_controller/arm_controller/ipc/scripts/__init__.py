"""What each request does, as a generator that the executive steps once in each cycle."""
