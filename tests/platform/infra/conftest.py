from live_cases import model, no_crew, online, open_shop, sources

__all__ = ["model", "no_crew", "online", "open_shop", "sources"]
