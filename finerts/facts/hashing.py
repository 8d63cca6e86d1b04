"""The one checksum that finerts uses: XXH3, 64 bits."""

from xxhash import xxh3_64_hexdigest

ABSENT = ""
"""The value of a fact about something that does not exist."""


def checksum(*parts: object) -> str:
    """Hash strings, numbers, and lists or tuples of them."""
    return xxh3_64_hexdigest(ascii(parts).encode())


def checksum_of_bytes(data: bytes) -> str:
    return xxh3_64_hexdigest(data)
