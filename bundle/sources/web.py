"""One page, from the address that the operator named and no other."""

from typing import List, Optional

from .. import manifest
from ..manifest import Result
from ..options import Options, without_query
from . import BLOCK_BYTES, Source, Write


class Page(Source):
    def __init__(self, url: str, shown: Optional[str] = None, with_token: bool = False) -> None:
        self._url = url
        self._shown = shown or without_query(url)
        self._with_token = with_token

    def words(self) -> List[str]:
        return [self._shown]

    def touches(self) -> List[str]:
        return ["fetch " + self._shown]

    def produce(self, write: Write, options: Options) -> Result:
        import urllib.request  # Slow to load, and few runs need it.

        # An opener with no other handler follows no proxy and no redirect.
        opener = urllib.request.OpenerDirector()
        opener.add_handler(urllib.request.HTTPHandler())
        if self._url.lower().startswith("https:"):
            import ssl  # A minimal Python may lack it.

            context = ssl.create_default_context(cafile=options.ca_file)
            opener.add_handler(urllib.request.HTTPSHandler(context=context))
        request = urllib.request.Request(self._url)
        if self._with_token and options.token:
            request.add_header("Authorization", "Bearer " + options.token)
        with opener.open(request) as response:
            if response.status in (401, 403):
                return Result(manifest.DENIED, "HTTP status {}".format(response.status))
            if response.status != 200:
                return Result(
                    manifest.FAILED, self._error_detail(response.status, response.read(300))
                )
            for block in iter(lambda: response.read1(BLOCK_BYTES), b""):
                write(block)
            if response.length:
                return Result(manifest.TRUNCATED, "the server hung up early")
        return Result(manifest.OK)

    def _error_detail(self, status: int, body: bytes) -> str:
        # Prometheus says what is wrong with a query. Other servers may echo the request.
        reason = body.decode("utf-8", "replace") if body.startswith(b'{"status":"error"') else ""
        return "HTTP status {} {}".format(status, reason).strip()
