"""Looking after a whole shop: backup, restore, doctor and the demo."""
