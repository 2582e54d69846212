"""Who may reach the pendant. Any web page can send requests to a port on this machine."""

import secrets
from ipaddress import ip_address

from aiohttp import web
from aiohttp.typedefs import Handler

from arm_description.errors import ArmError

MIN_TOKEN = 16  # characters
_POLICY = (
    "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'"
)


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ip_address(host or "").is_loopback
    except ValueError:
        return False


class Access:
    """On loopback, our own page is enough. Anywhere else it also takes the token."""

    def __init__(self, address: str, token: str | None) -> None:
        if token is not None and len(token) < MIN_TOKEN:
            raise ArmError(f"the pendant's token needs at least {MIN_TOKEN} characters")
        self.token = token or (None if is_loopback(address) else secrets.token_urlsafe(16))
        self._pass = secrets.token_urlsafe(16)
        self._cookie = f"pendant-{secrets.token_hex(4)}"  # ports share their cookies

    @web.middleware
    async def guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        if request.headers.get("Origin") not in (None, f"{request.scheme}://{request.host}"):
            raise web.HTTPForbidden(text="Only the pendant's own page may do this.")
        elsewhere = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
        if elsewhere and request.path != "/":
            raise web.HTTPForbidden(text="Only the pendant's own page may do this.")
        if self.token is None:
            # A stranger's name that resolves to this machine would make its page "our own".
            if not is_loopback(request.url.host):
                raise web.HTTPForbidden(text="Open the pendant as localhost.")
        elif _same(request.query.get("token"), self.token):
            onward = web.Response(status=303, headers={"Location": "/"})
            onward.set_cookie(self._cookie, self._pass, httponly=True, samesite="Lax")
            return onward
        elif not _same(request.cookies.get(self._cookie), self._pass):
            raise web.HTTPForbidden(text="Open the whole address that was printed, with its token.")
        return await handler(request)


async def add_headers(_: web.Request, response: web.StreamResponse) -> None:
    response.headers.setdefault("Content-Security-Policy", _POLICY)
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Cache-Control"] = "no-cache"


def _same(given: str | None, secret: str) -> bool:
    return secrets.compare_digest((given or "").encode(errors="replace"), secret.encode())
