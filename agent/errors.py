"""Every error that the product raises on purpose. A message names the cause and the remedy."""

import logging
import traceback
from typing import Literal

ModelErrorCode = Literal[
    "provider_unavailable",
    "timeout",
    "unauthorised",
    "rate_limited",
    "provider_error",
    "cut_off",
    "refused",
    "malformed_reply",
    "prompt_too_long",
    "download_failed",
]


class ConfidenceError(Exception):
    """The root of the tree. `message` is safe to show and to log: it holds no key and none of a person's words."""

    code: str = "error"

    def __init__(self, message: str, *, code: str | None = None) -> None:
        super().__init__(message)
        self.message = message
        if code is not None:
            self.code = code


class BadInput(ConfidenceError):
    """A message, script or request that cannot be accepted as it is."""

    code = "bad_input"


class BadSetting(ConfidenceError):
    """A variable or flag with a value that cannot work."""

    code = "bad_setting"


class NotFound(ConfidenceError):
    """The thing named does not exist, or belongs to someone else."""

    code = "not_found"


class Conflict(ConfidenceError):
    """The case changed, or is in the wrong state for what was asked."""

    code = "conflict"


class StoreError(ConfidenceError):
    """The database or the data folder could not be read or written."""

    code = "store_error"


class SignedOut(ConfidenceError):
    """There is no session, or it has been ended."""

    code = "signed_out"

    def __init__(self) -> None:
        super().__init__("Your session has ended. Copy anything unsent, then reload the page.")


class TooFast(ConfidenceError):
    """A rate limit was reached. `seconds` is how long to wait."""

    code = "too_many_requests"

    def __init__(self, seconds: int) -> None:
        super().__init__(f"That is too many requests at once. Try again in {seconds} s.")
        self.seconds = seconds


class ModelError(ConfidenceError):
    """The generative model gave no usable reply.

    `recoverable` says whether the same request may succeed on Retry with no setting changed. `provider_available`
    says whether the provider answered at all. `field` is the path of the value that failed validation.
    """

    code: ModelErrorCode

    def __init__(
        self, code: ModelErrorCode, message: str, *, field: str | None = None, recoverable: bool | None = None
    ) -> None:
        super().__init__(message, code=code)
        self.field = field
        self.recoverable = code not in ("unauthorised", "prompt_too_long") if recoverable is None else recoverable
        self.provider_available = code not in ("provider_unavailable", "timeout", "download_failed")


def unexpected(error: Exception, place: str, message: str) -> ConfidenceError:
    """Log a fault by its type and place alone, since its own message may quote the person."""
    frames = "".join(traceback.format_tb(error.__traceback__))
    logging.getLogger(__name__).error("%s in %s:\n%s", type(error).__name__, place, frames)
    return ConfidenceError(message, code="unexpected_state")
