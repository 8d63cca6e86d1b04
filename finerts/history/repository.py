"""Reads the user's repository, and checks commits out in copies of it."""

import os
from typing import NamedTuple

import git

from finerts.errors import UsageError

MOST_COMMITS = 10_000


class Commit(NamedTuple):
    sha: str
    subject: str


class Repository:
    def __init__(self, root: str) -> None:
        try:
            self._repo = git.Repo(root, search_parent_directories=True)
        except git.InvalidGitRepositoryError as error:
            raise UsageError(
                "cannot read the history", f"`{root}` is not in a git repository"
            ) from error
        self._within = os.path.relpath(root, self._repo.working_dir)

    def commits(self, revisions: str) -> list[Commit]:
        """`A..B` gives A, which is recorded, and then B's first-parent line after it."""
        start, dots, end = revisions.partition("..")
        if not dots or not start or end.startswith("."):
            raise UsageError(f"`{revisions}` is not a range", hint="write it like `HEAD~20..HEAD`")
        first, last = self.commit(start), self.commit(end or "HEAD")
        later = self._repo.iter_commits(
            f"{first.sha}..{last.sha}", first_parent=True, max_count=MOST_COMMITS + 1
        )
        return self._few([first, *reversed([Commit(c.hexsha, str(c.summary)) for c in later])])

    def listed_commits(self, lines: list[str]) -> list[Commit]:
        """The first word of each line."""
        names = (line.partition("#")[0].split()[0] for line in lines[: MOST_COMMITS + 1])
        return self._few(list(map(self.commit, names)))

    @staticmethod
    def _few(commits: list[Commit]) -> list[Commit]:
        if not 2 <= len(commits) <= MOST_COMMITS:
            raise UsageError("cannot replay", f"it takes from 2 to {MOST_COMMITS:,} commits")
        return commits

    def commit(self, name: str) -> Commit:
        try:
            commit = self._repo.commit(name)
            return Commit(commit.hexsha, str(commit.summary))
        except (git.BadName, git.BadObject, ValueError, IndexError) as error:
            raise UsageError(f"there is no commit `{name}`") from error

    def check_out(self, commit: Commit, copy: str, clean: bool = False) -> None:
        """Unless `clean`, what was built there stays."""
        try:
            if not os.path.isdir(os.path.join(copy, ".git")):
                # Shared objects make every commit available, whatever branch it is on.
                self._repo.git.clone("--shared", "--no-checkout", self._repo.common_dir, copy)
            git.Git(copy).checkout("--force", "--detach", commit.sha)
            if clean:
                git.Git(copy).clean("-xdfq")
        except git.GitCommandError as error:
            raise UsageError(
                f"cannot check out `{commit.sha[:10]}`", error.stderr.strip()
            ) from error

    def not_ignored(self, names: list[str]) -> list[str]:
        """Of these paths within the project, those that git does not ignore."""
        listed = git.Git(self.root_in(str(self._repo.working_dir))).ls_files(
            "-z", "--others", "--ignored", "--exclude-standard", "--directory"
        )
        ignored = set(listed.split("\0")) - {""}
        folders = tuple(name for name in ignored if name.endswith("/"))
        return [name for name in names if name not in ignored and not name.startswith(folders)]

    def root_in(self, copy: str) -> str:
        return os.path.normpath(os.path.join(copy, self._within))
