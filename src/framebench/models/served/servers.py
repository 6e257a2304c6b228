"""The addresses that requests go to, which key each may get, and keeping keys out of messages."""

import base64
import ipaddress
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import SplitResult, parse_qsl, quote, unquote, urlsplit

from framebench.errors import InputError
from framebench.models.settings import ModelSettings

_KEY_SHAPED = re.compile(r"\bsk-[\w*.-]{6,}")
_ENDPOINT = re.compile(r"/(chat/completions|messages)$")


class Vendor(NamedTuple):
    url: str
    url_variable: str
    key_variables: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Server:
    url: str = field(repr=False)
    """Without user, password or query."""
    shown: str
    """The address as it may be printed and stored."""
    key: str | None = field(repr=False)
    key_advice: str
    """What to do if the server turns the key down."""
    query: dict[str, str] = field(repr=False)
    headers: dict[str, str] = field(repr=False)
    secrets: tuple[str, ...] = field(repr=False)
    official: bool
    loopback: bool
    note: str | None


def find_servers(vendor: Vendor, settings: ModelSettings) -> list[Server]:
    """The servers of `--base-url`, else of the SDK's variable, else the vendor's own."""
    urls = settings.base_urls or (os.environ.get(vendor.url_variable) or vendor.url,)
    variable, key = _find_key(vendor, settings)
    named = settings.api_key_env is not None or not settings.base_urls
    servers = [_server(_split(url), vendor, variable, key, named) for url in urls]
    if key is None and not settings.dry_run and any(server.official for server in servers):
        raise InputError(
            f"{variable} is not set. Set it to your key, or give --base-url for a compatible "
            "server, which needs none."
        )
    return list({server.url: server for server in servers}.values())


def scrub(text: str, secrets: Iterable[str]) -> str:
    """`text` without these secrets, or anything else shaped like a vendor's key."""
    for secret in sorted(secrets, key=len, reverse=True):
        for form in {secret, quote(secret, safe="")}:
            # A placeholder key such as "x" must not eat the letters of every word.
            pattern = re.escape(form) if len(form) >= 8 else rf"(?<!\w){re.escape(form)}(?!\w)"
            text = re.sub(pattern, "[key]", text)
    return _KEY_SHAPED.sub("[key]", text)


def _find_key(vendor: Vendor, settings: ModelSettings) -> tuple[str, str | None]:
    variables = (settings.api_key_env,) if settings.api_key_env else vendor.key_variables
    for variable in variables:
        if key := os.environ.get(variable, "").strip():
            if not re.fullmatch(r"[ -~]+", key):
                raise InputError(f"{variable} holds characters that no key has. Set it again.")
            return variable, key
    if settings.api_key_env:
        # Not repeated here: the likeliest mistake is to have given the key itself.
        raise InputError(
            "--api-key-env names a variable that is not set. Give the name of the environment "
            "variable that holds the key, not the key."
        )
    return variables[0], None


def _split(url: str) -> SplitResult:
    try:
        parts = urlsplit(url.strip())
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or not re.fullmatch(r"[!-~]+", url.strip()):
        raise InputError("A base URL must look like http://localhost:8000/v1. Check --base-url.")
    return parts


def _server(
    parts: SplitResult, vendor: Vendor, variable: str, key: str | None, named: bool
) -> Server:
    host = parts.hostname or ""
    path = _ENDPOINT.sub("", parts.path.rstrip("/"))
    url = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{path}"
    query = dict(parse_qsl(parts.query))
    secrets = [key, *(value for name, value in query.items() if "version" not in name.lower())]
    headers = {}
    if parts.username or parts.password:
        user, password = unquote(parts.username or ""), unquote(parts.password or "")
        token = base64.b64encode(f"{user}:{password}".encode()).decode()
        headers["Authorization"] = f"Basic {token}"
        secrets += [password or user, token]
    known = tuple(secret for secret in secrets if secret)
    shown = scrub(url, (secret for secret in known if len(secret) >= 8))
    official = parts.scheme == "https" and f".{host}".endswith(f".{urlsplit(vendor.url).hostname}")
    loopback = _is_loopback(host)
    # Both vendors' keys start with "sk-". One that was set for the vendor stays off other hosts.
    withheld = key is not None and key.startswith("sk-") and not (official or loopback or named)
    name_it = "If the server needs a key, name its variable with --api-key-env."
    note = None
    if withheld:
        note = f"{variable} is not sent to {shown}, as it may be the vendor's key. {name_it}"
    elif key is None and official:
        note = f"{variable} is not set. A real run needs it."
    elif key and not official and not headers:
        note = f"The key in {variable} is sent to {shown}."
    return Server(
        url=url,
        shown=shown,
        key=None if withheld else key,
        key_advice=f"Check the key in {variable}." if key and not withheld else name_it,
        query=query,
        headers=headers,
        secrets=known,
        official=official,
        loopback=loopback,
        note=note,
    )


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
