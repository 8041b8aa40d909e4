"""Who writes: the author's name, and this device's key."""

import os
import re
import subprocess
from base64 import b32encode
from contextlib import suppress
from hashlib import sha256

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from recall.core.context import Context
from recall.core.errors import DamagedStoreError, UsageError
from recall.core.files import replace_file
from recall.core.home import private_folder
from recall.core.locks import locked

KEY_FILE = os.path.join("pools", "device.key")
# Lower-case ASCII, so that no two names look alike.
AUTHOR = r"\A(?=.{1,100}\Z)[a-z0-9][a-z0-9._+'@-]*(?: [a-z0-9._+'@-]+)*\Z"
DEVICE = r"\Adev_[a-z2-7]{24}\Z"


class DeviceKey:
    """Made on first use. Open it with `ctx.open`."""

    def __init__(self, home: str, wait_seconds: float) -> None:
        path = os.path.join(home, KEY_FILE)
        if not os.path.exists(path):
            with locked(home, "device.key", wait_seconds):
                if not os.path.exists(path):
                    private_folder(home, "pools")
                    replace_file(path, os.urandom(32).hex().encode() + b"\n")
        try:
            with open(path, encoding="utf-8-sig") as file:
                private = Ed25519PrivateKey.from_private_bytes(bytes.fromhex(file.read(200)))
        except ValueError:
            raise DamagedStoreError(
                f"{path} is not a device key; restore it from a backup,"
                " or move it away to continue as a new device"
            ) from None
        self.sign = private.sign
        self.public = private.public_key().public_bytes_raw()
        self.id = device_id(self.public)

    def close(self) -> None: ...


def device_id(public_key: bytes) -> str:
    return "dev_" + b32encode(sha256(public_key).digest()[:15]).decode().lower()


def device_named(text: str) -> str:
    """Never by a prefix: anyone can make a key whose id starts like another's."""
    device = text.strip().lower()
    if not re.match(DEVICE, device):
        raise UsageError("give the device's whole id, as `recall pool status` shows it there")
    return device


def author_named(text: str) -> str:
    author = " ".join(text.lower().split())
    if not re.match(AUTHOR, author):
        raise UsageError(
            "an author's name has up to 100 ASCII letters, digits, spaces and . _ + ' @ -;"
            " give such a name with --author"
        )
    return author


def git_email(ctx: Context) -> str:
    with suppress(OSError, subprocess.TimeoutExpired):
        command = ["git", "-C", ctx.cwd, "config", "--get", "user.email"]
        done = subprocess.run(
            command, env=dict(ctx.env), stdin=subprocess.DEVNULL, capture_output=True, timeout=10
        )
        return done.stdout.decode(errors="replace").strip()
    return ""
