"""Crises: their events, and the detector's watch over stored notes."""
