"""The server's settings."""

from pydantic import Field, SecretStr, field_validator

from xuanpin_contracts.base import Contract

SHORTEST_KEY = 16


class ApiSettings(Contract):
    api_key: SecretStr | None = Field(
        None, description="The key to REST and the pages; without it, one is made and kept in the home"
    )

    @field_validator("api_key")
    @classmethod
    def _usable_key(cls, key: SecretStr | None) -> SecretStr | None:
        if key is not None and not is_usable_key(key.get_secret_value()):
            raise ValueError(f"must be at least {SHORTEST_KEY} ASCII characters, with no spaces")
        return key


def is_usable_key(key: str) -> bool:
    """Too long to guess, and fit to be sent in a header."""
    return len(key) >= SHORTEST_KEY and all("!" <= character <= "~" for character in key)
