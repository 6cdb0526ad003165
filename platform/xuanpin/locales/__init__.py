"""Every text for a person: one catalogue a language."""
