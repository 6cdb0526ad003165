"""Evidence in the database."""
