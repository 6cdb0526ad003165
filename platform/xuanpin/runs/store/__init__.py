"""Runs and schedules in the database."""
