"""Speed-ups, which are applied to a finished network."""
