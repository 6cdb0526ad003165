"""Notes in, bursts out."""
