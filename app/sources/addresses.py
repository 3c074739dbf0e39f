"""Web addresses: which are usable, which name the same page, and who publishes there."""

import re
from functools import cache
from typing import Any
from urllib.parse import parse_qsl, quote, unquote, urlsplit

from tldextract import TLDExtract

_HOST = re.compile(r"[\w-]{1,63}(?:\.[\w-]{1,63}){0,20}\.?|[0-9a-f:]{2,45}")
_UNSAFE_IN_URL = re.compile(r"""[\s<>"`\\\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]""")
_SAME_SITE_PREFIX = re.compile(r"(?:^(?:www\d?|mobile|amp)|(?<![^.])m)\.(?=[^.]+\.)")
_TRACKING = re.compile(r"utm_\w*|gclid|dclid|fbclid|msclkid|yclid|igshid|srsltid|mc_[ce]id|_ga|_gl|ref_src")
_GOOGLE_REDIRECT = re.compile(
    r"https?://(?:vertexaisearch\.cloud\.google\.com/|(?:www\.)?google\.com/(?:search|url)\?)", re.I
)
# As the loaders of LangChain, LlamaIndex and Haystack write them.
_ADDRESS_NAMES = ("url", "URL", "source_url", "sourceURL", "link", "source", "uri", "file_path", "file_name")


@cache
def _suffix_list() -> TLDExtract:
    # The list that ships with the library: nothing is fetched or written.
    return TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)


def web_url(given: str | None) -> str | None:
    """Returns an http or https address that is safe to link to, or None."""
    url = (given or "").strip().strip("<>").encode(errors="replace").decode()
    if url.startswith("//") or host_name(url.partition("/")[0]):
        url = "https://" + url.removeprefix("//")
    url = _UNSAFE_IN_URL.sub(lambda found: quote(found[0]), url)
    try:
        parts = urlsplit(url)
        parts.port  # noqa: B018 - raises when it is not a port
    except ValueError:
        return None
    if parts.scheme not in ("http", "https") or not _HOST.fullmatch(parts.hostname or ""):
        return None
    without_password = parts.netloc.rpartition("@")[2]
    return f"{parts.scheme}://{without_password}{url[len(parts.scheme) + 3 + len(parts.netloc) :]}"


def address_in(metadata: dict[str, Any] | None) -> str | None:
    """Returns the URL, path or file name that a caller's metadata gives. A web address is preferred."""
    given = (value for name in _ADDRESS_NAMES if isinstance(value := (metadata or {}).get(name), str))
    addresses = (value for value in given if re.search(r"[./\\]", value))  # a bare word is only a label
    return min(addresses, key=lambda address: not is_web_address(address), default=None)


def is_web_address(address: str | None) -> bool:
    """False without a scheme: `notes.md` is a file's name, though it could be a host's."""
    return (address or "").strip().lower().startswith(("http://", "https://"))


def host_name(text: str | None) -> str | None:
    """Returns the text in lower case, if it is the name of a public host."""
    host = (text or "").strip().lower().removesuffix(".")
    if _HOST.fullmatch(host) and "." in host and (_suffix_list()(host).suffix or host.endswith(".example")):
        return host
    return None


def publisher_of(url: str | None) -> str | None:
    if url is None or _GOOGLE_REDIRECT.match(url):
        return None
    return (urlsplit(url).hostname or "").removesuffix(".")


def registrable(site: str) -> str:
    """Returns `bbc.co.uk` for `news.bbc.co.uk`, and `ana.github.io` for itself."""
    parts = _suffix_list()(site)
    if parts.ipv4 or not _HOST.fullmatch(site):
        return site.casefold()
    return parts.top_domain_under_public_suffix or ".".join(site.split(".")[-2:])


def page_key(url: str) -> tuple[object, ...]:
    """Returns one key for all spellings of one page's address."""
    parts = urlsplit(url)
    host = _SAME_SITE_PREFIX.sub("", (parts.hostname or "").removesuffix("."))
    port = None if parts.port in (80, 443) else parts.port
    path = re.sub(r"/index\.(?:html?|php)$", "", unquote(parts.path)).rstrip("/")
    query = parse_qsl(parts.query, keep_blank_values=True)
    kept = sorted(pair for pair in query if not _TRACKING.fullmatch(pair[0].lower()))
    route = parts.fragment if parts.fragment.startswith(("/", "!")) else ""
    return host, port, path, tuple(kept), route
