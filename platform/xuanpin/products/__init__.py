"""The seller's products and terms of trade."""
