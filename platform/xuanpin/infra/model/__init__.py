"""The one client for any OpenAI-compatible language model, and the limits on its use."""
