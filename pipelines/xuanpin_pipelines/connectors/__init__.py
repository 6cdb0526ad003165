"""Live services, each turned into contracts. All of them call out through one client."""
