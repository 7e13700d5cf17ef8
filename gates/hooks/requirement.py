"""A pinned version of gates, as pip names it."""

import re
from pathlib import Path


def requirement(url: str, revision: str) -> str:
    """A CI job has no SSH key, so `git@host:path` is fetched over HTTPS."""
    url = re.sub(r"^ssh://git@([^:/]+)(:\d+)?/", r"https://\1/", url)
    url = re.sub(r"^git@([^:/]+):", r"https://\1/", url)
    if url.startswith("/"):
        url = Path(url).as_uri()
    return f"git+{url}@{revision}"
