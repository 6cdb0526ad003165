"""Bytes to sheets."""
