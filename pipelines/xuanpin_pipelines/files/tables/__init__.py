"""Sheets to headers and rows."""
