"""A real PostgreSQL server on loopback, for the tests and the benchmark."""

import glob
import itertools
import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager

import psycopg

PASSWORD = "pw-5ecret/of+tests"
_ENCODED_PASSWORD = "pw-5ecret%2Fof%2Btests"


def find_binaries():
    """The folder of the newest server's programs, or None."""
    found = glob.glob("/usr/lib/postgresql/*/bin/initdb")
    newest = max(found, key=lambda path: float(path.split("/")[4]), default=shutil.which("initdb"))
    return newest and os.path.dirname(os.path.realpath(newest))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Server:
    def __init__(self, port):
        self.url = f"postgresql://recall:{_ENCODED_PASSWORD}@127.0.0.1:{port}/postgres"
        self._numbers = itertools.count()

    def new_pool_url(self):
        """In a schema of its own."""
        schema = f"pool_{next(self._numbers)}"
        execute(self.url, f"CREATE SCHEMA {schema}")
        return f"{self.url}?options=-csearch_path%3D{schema}"


def execute(url, sql, bindings=None):
    with psycopg.connect(url, autocommit=True) as connection:
        result = connection.execute(sql, bindings)
        return result.fetchall() if result.description else None


@contextmanager
def running_server(binaries, *, durable=False):
    # Not under pytest's own folder, which only its owner may enter.
    with tempfile.TemporaryDirectory(prefix="recall-postgres-") as folder:
        account = _account()
        password_file, data = os.path.join(folder, "password"), os.path.join(folder, "data")
        with open(password_file, "w") as file:
            file.write(PASSWORD)
        for path in (folder, password_file) if account else ():
            os.chown(path, account["user"], account["group"])

        def run(program, *arguments):
            command = [os.path.join(binaries, program), "-D", data, *arguments]
            done = subprocess.run(command, cwd=folder, capture_output=True, timeout=90, **account)
            assert done.returncode == 0, done.stderr.decode()

        run("initdb", "-N", "--no-locale", "-Urecall", "-Apassword", f"--pwfile={password_file}")
        port = free_port()
        options = f"-h 127.0.0.1 -p {port} -c unix_socket_directories= -c fsync={durable}"
        run("pg_ctl", "-w", "-l", os.path.join(folder, "log"), "-o", options, "start")
        try:
            yield Server(port)
        finally:
            run("pg_ctl", "-w", "-m", "immediate", "stop")


def _account():
    """PostgreSQL refuses to run as root."""
    if os.name == "nt" or os.geteuid():
        return {}
    import pwd

    users = {user.pw_name: user for user in pwd.getpwall()}
    user = users.get("postgres") or users["nobody"]
    return {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}
