"""Files, pushes and fetches: how they come in, and what they say of each product."""
