"""Reading files that people edit, and replacing files so that a kill leaves the old or the new."""

import os
from contextlib import suppress

from recall.core.errors import RecallError


def decode_text(data: bytes, origin: str) -> str:
    """UTF-8 with or without a BOM, and with any line ends, as plain text."""
    try:
        return data.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        raise RecallError(f"{origin} is not UTF-8 (byte {error.start}); save it as UTF-8") from None


def read_text(path: str, max_bytes: int) -> str:
    with open(path, "rb") as file:
        data = file.read(max_bytes + 1)
    if len(data) > max_bytes:
        raise RecallError(f"{path} is larger than the limit of {max_bytes:,} bytes")
    return decode_text(data, path)


def replace_file(path: str, data: bytes, *, durable: bool = True) -> None:
    """Write through a symlink, and keep the file's mode. A new file is private."""
    path = os.path.realpath(path)
    draft = f"{path}.{os.urandom(4).hex()}.tmp"
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        with suppress(FileNotFoundError):
            os.chmod(draft, os.stat(path).st_mode)
        os.replace(draft, path)
    except BaseException:
        with suppress(OSError):
            os.remove(draft)
        raise


def is_within(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or below it, by spelling alone."""
    path, folder = os.path.normcase(path), os.path.normcase(folder).rstrip("/\\")
    return path.startswith(folder) and path[len(folder) : len(folder) + 1] in ("", "/", "\\")
