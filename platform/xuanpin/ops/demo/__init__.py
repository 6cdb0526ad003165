"""A made-up shop."""
