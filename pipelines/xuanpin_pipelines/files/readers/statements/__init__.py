"""A seller's own exports from Shopee, Lazada and TikTok Shop: orders, settlements and ads."""
