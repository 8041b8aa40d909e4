"""The secrets of one run of the server."""

import secrets

HOST = "127.0.0.1"


class Keys:
    """A browser sends a host's cookies to all its ports, so to any other local server too. Hence
    the cookie is not the token, opens only the pages, and is bound to their unguessable path.
    """

    def __init__(self, port: int, token: str, page_path: str) -> None:
        self.port = port
        self.token = token
        self.page_path = page_path
        self.address = f"http://{HOST}:{port}"
        self.cookie_name = f"recall-{port}"
        self.cookie = secrets.token_hex(24)
        self._tickets: list[str] = []

    def link(self) -> str:
        return f"{self.address}/?token={self.token}"

    def single_use_link(self) -> str:
        """For a browser's command line, which other users of the machine can read."""
        self._tickets.append(ticket := secrets.token_hex(24))
        return f"{self.address}/?token={ticket}"

    def redeem(self, given: str) -> bool:
        """Whether a link's token is good. One for a single use is then spent."""
        for ticket in self._tickets:
            if is_same(given, ticket):
                self._tickets.remove(ticket)
                return True
        return is_same(given, self.token)


def is_same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())
