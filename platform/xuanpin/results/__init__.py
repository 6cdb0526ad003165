"""The seller's own shops: their books, whose goods they sell, and the forecasts that they are held to."""
