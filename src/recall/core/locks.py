"""Locks between processes, which the system releases when their holder dies."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager

import apsw

from recall.core.errors import BusyError, RecallError
from recall.core.home import private_folder

_TAKE = "PRAGMA journal_mode = OFF; BEGIN IMMEDIATE"


@contextmanager
def locked(home: str, name: str, wait_seconds: float) -> Iterator[None]:
    """Hold the lock called `name`, or raise BusyError. It is not reentrant.

    SQLite's file lock is portable and already loaded; a lock library costs 25 ms to import.
    """
    path = os.path.join(private_folder(home, "locks"), name)
    try:
        connection = apsw.Connection(path)
        connection.set_busy_timeout(int(wait_seconds * 1000))
        try:
            connection.execute(_TAKE).fetchall()
        except apsw.NotADBError:  # a lock's file is always empty, unless something wrote into it
            os.truncate(path, 0)
            connection.execute(_TAKE).fetchall()
    except apsw.BusyError:
        raise BusyError(f"another recall process holds the {name} lock; try again") from None
    except apsw.Error as error:
        raise RecallError(f"cannot lock {path}: {error}; check that it is writable") from None
    with closing(connection):
        yield
