"""Many products at once, on request or by the clock."""
