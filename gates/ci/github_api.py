"""Reading GitHub's REST API."""

import http.client
import json
import time
import urllib.error
import urllib.request
from typing import Any, NamedTuple

from gates.system.errors import Undecided

_PAGE_SIZE = 100  # the most that GitHub gives
_PAGE_LIMIT = 100
_SECONDS_BEFORE_RETRY = (0.5, 3)
_TIMEOUT = 30
_PERMISSION = (
    "The job needs the permissions `issues: read` and `pull-requests: read`. "
    "If it has them, it met a rate limit: rerun it later."
)
_RERUN = "Rerun the job."


class Api(NamedTuple):
    url: str  # of the repository: https://api.github.com/repos/OWNER/NAME
    token: str

    def get(self, path: str) -> Any:
        return self._request(path)[0]

    def get_all(self, path: str) -> list[dict[str, Any]]:
        """Every page of a list. A part of it could leave out a request for changes."""
        items = []
        for number in range(1, _PAGE_LIMIT + 1):
            page, links = self._request(f"{path}?per_page={_PAGE_SIZE}&page={number}")
            items += page
            if 'rel="next"' not in links:
                return items
        raise Undecided(
            f"GitHub lists over {len(items)} entries at {path}, which is the limit. "
            "Open a new pull request."
        )

    def _request(self, path: str) -> tuple[Any, str]:
        """The JSON and the Link header."""
        for seconds in _SECONDS_BEFORE_RETRY:
            try:
                return self._request_once(path)
            except _PassingFault:
                time.sleep(seconds)
        return self._request_once(path)

    def _request_once(self, path: str) -> tuple[Any, str]:
        request = urllib.request.Request(f"{self.url}/{path}")
        request.add_header("Accept", "application/vnd.github+json")
        if self.token:
            request.add_unredirected_header("Authorization", f"Bearer {self.token}")
        try:
            with urllib.request.urlopen(request, timeout=_TIMEOUT) as response:
                return json.load(response), response.headers.get("Link", "")
        except urllib.error.HTTPError as error:
            problem = f"GitHub answered {error.code} for {path}."
            if error.code >= 500:
                raise _PassingFault(f"{problem} {_RERUN}") from error
            raise Undecided(f"{problem} {_PERMISSION}") from error
        except (OSError, ValueError, http.client.HTTPException) as error:
            problem = f"Cannot read {path} from GitHub: {error}."
            raise _PassingFault(f"{problem} {_RERUN}") from error


class _PassingFault(Undecided):
    """Worth asking again."""
