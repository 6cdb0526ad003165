"""Reports: brought up to date from what is stored, and read."""
