"""Purchase plans: drafted from the ranking, and kept once they are ordered."""
