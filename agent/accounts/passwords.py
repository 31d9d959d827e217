"""Passwords are kept as Argon2id hashes, with the library's own parameters."""

import unicodedata

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from agent.errors import BadInput

SHORTEST, LONGEST = 12, 256
_hasher = PasswordHasher()


def hashed(password: str) -> str:
    if not SHORTEST <= len(password) <= LONGEST:
        raise BadInput(f"A password needs {SHORTEST} to {LONGEST} characters. A few unrelated words make a good one.")
    return _hasher.hash(_bytes(password))


def matches(stored: str | None, password: str) -> bool:
    """With nothing stored it takes as long, so that the delay does not tell which names exist."""
    offered = _bytes(password[: 4 * LONGEST])
    if stored is None:
        _hasher.hash(offered)
        return False
    try:
        return _hasher.verify(stored, offered)
    except VerificationError:
        return False


def _bytes(password: str) -> bytes:
    """Keyboards differ in how they compose an accented letter."""
    return unicodedata.normalize("NFKC", password).encode(errors="surrogatepass")
