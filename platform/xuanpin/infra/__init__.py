"""Database, settings, job queue, logs and keys. It knows no feature."""
