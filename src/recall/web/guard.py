"""What every request passes first: Host, Origin, the token and the body's size."""

from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from recall.web.keys import HOST, Keys, is_same

MAX_BODY_BYTES = 8 << 20

_HEADERS = {
    "content-security-policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'",
    "x-content-type-options": "nosniff",
    "x-dns-prefetch-control": "off",
    # With `no-referrer`, a browser would send our own forms with `Origin: null`.
    "referrer-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "cross-origin-opener-policy": "same-origin",
    "cache-control": "no-store",
}
_SIGN_IN = """<!doctype html><html lang="en"><meta name="color-scheme" content="light dark">
<title>recall</title><h1>This browser is not signed in</h1>
<p>Open the link that <code>recall ui</code> printed. Each run has a new one."""


class Guard:
    def __init__(self, app: ASGIApp, keys: Keys) -> None:
        self._app = app
        self._keys = keys
        ports = [f":{keys.port}", *[""] * (keys.port == 80)]
        self._hosts = {name + port for name in (HOST, "localhost") for port in ports}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        request = Request(scope, receive)
        if answer := self._check_origin(request) or self._check_token(request):
            return await answer(scope, receive, send_guarded)
        try:
            body = await _limited_body(request)
        except ClientDisconnect:
            return None
        if body is None:
            answer = _refusal(413, f"the request is over the limit of {MAX_BODY_BYTES:,} bytes")
            return await answer(scope, receive, send_guarded)
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        return await self._app(scope, replay, send_guarded)

    def _check_origin(self, request: Request) -> Response | None:
        host = request.headers.get("host", "").lower()
        if host not in self._hosts:
            return _refusal(403, f"the Host header is not this server's; use {self._keys.address}")
        if any(origin != f"http://{host}" for origin in request.headers.getlist("origin")):
            return _refusal(403, "requests from other sites' pages are refused")
        return None

    def _check_token(self, request: Request) -> Response | None:
        keys, path = self._keys, request.scope["path"]
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and is_same(token.strip(), keys.token):
            return None
        is_link = request.method == "GET" and path == "/"
        if is_link and keys.redeem(request.query_params.get("token", "")):
            answer = RedirectResponse(keys.page_path + "/", 303)
            answer.set_cookie(
                keys.cookie_name, keys.cookie, path=keys.page_path, httponly=True, samesite="strict"
            )
            return answer
        cookie = request.cookies.get(keys.cookie_name, "")
        if path.startswith(keys.page_path + "/") and is_same(cookie, keys.cookie):
            return _check_own_page(request)
        challenge = {"www-authenticate": "Bearer"}
        if "text/html" in request.headers.get("accept", ""):
            return HTMLResponse(_SIGN_IN, 401, challenge)
        advice = "send the token that `recall serve` printed, as `Authorization: Bearer TOKEN`"
        return JSONResponse({"error": advice}, 401, challenge)


def _check_own_page(request: Request) -> Response | None:
    """To SameSite, a page on another port is the same site."""
    if request.headers.get("sec-fetch-site", "none") not in ("none", "same-origin"):
        return _refusal(403, "another site's page led here; paste the address to open it")
    if request.method not in ("GET", "HEAD") and "origin" not in request.headers:
        return _refusal(403, "a change needs an Origin header, or the token")
    return None


async def _limited_body(request: Request) -> bytes | None:
    if int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
        return None
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            return None
    return bytes(body)


def _refusal(status: int, reason: str) -> Response:
    return JSONResponse({"error": reason}, status)
