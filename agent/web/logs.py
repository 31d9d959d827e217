"""The server's log. A library's report of an exception may quote a person, so only its type and place are kept."""

import logging
import traceback


class _WithoutWords(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        error = record.exc_info[1] if record.exc_info else record.msg
        if not isinstance(error, BaseException):
            return record.getMessage()
        return f"{type(error).__name__} in {record.name}:\n{''.join(traceback.format_tb(error.__traceback__))}"


def keep_words_out_of_logs() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_WithoutWords())
    handler.setLevel(logging.WARNING)
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
