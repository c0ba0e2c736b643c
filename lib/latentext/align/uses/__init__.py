"""What links are for: carrying tags and labels across, filtering pairs, and glossaries."""
