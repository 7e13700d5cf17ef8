"""Files in the work tree that git does not track."""

from gates.repo.git import Repo


def untracked_paths(repo: Repo) -> list[str]:
    """Ignored ones are left out. A folder that holds only such files is one path."""
    options = ("--others", "--exclude-standard", "--directory", "--no-empty-directory")
    return repo.names("ls-files", "-z", *options)
