"""Failures that a user can act on. Each message says what failed, on what, and what to do."""


class RecallError(Exception):
    """The request was valid but could not be carried out."""

    exit_code = 1


class UsageError(RecallError):
    """The request itself is wrong."""

    exit_code = 2


class NotFoundError(RecallError):
    """The request names something that does not exist."""

    exit_code = 3


class BusyError(RecallError):
    """Another process held a lock for longer than the caller would wait."""


class DamagedStoreError(RecallError):
    """A file that holds the only copy of something cannot be read. It is never overwritten."""


def describe_os_error(error: OSError) -> str:
    cause = error.strerror or str(error)
    return f"{error.filename}: {cause}" if error.filename else cause
