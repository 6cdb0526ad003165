"""Files, turned into contracts: containers, then tables, then values, then a reader for each kind."""
