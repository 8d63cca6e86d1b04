"""Scratch copies of projects, so that nothing is built or edited where the user works."""

import os
import shutil

from finerts.build.direct.profile import is_never_input
from finerts.errors import UsageError
from finerts.history.repository import Repository
from finerts.workspace.files import Files


def copy_project(root: str, folder: str, files: Files) -> str:
    """Brings a copy up to date, and gives its root. What was built there stays.

    A project in git gets a clone around it, since builds ask git for versions.
    """
    copy = os.path.join(folder, "copy")
    try:
        repository = Repository(root)
        repository.check_out(repository.commit("HEAD"), copy)
        copy = repository.root_in(copy)
    except UsageError:
        pass
    caches = os.path.dirname(folder)
    wanted = files.tree(root, lambda path: path == caches or is_never_input(root, path))
    there = files.tree(copy, lambda path: is_never_input(copy, path))
    wanted.pop(".git", None)  # A linked work tree has a file of that name.
    for name in there.keys() - wanted.keys():
        if _is_within(folder, os.path.dirname(path := os.path.join(copy, name))):
            os.remove(path)
    for name, content in wanted.items() - there.items():
        source, target = os.path.join(root, name), os.path.join(copy, name)
        # Through a link, this would write to the user's own file.
        if os.path.islink(target):
            os.remove(target)

        if _is_within(folder, target) and content and os.path.isfile(source):
            os.makedirs(os.path.dirname(target), exist_ok=True)
            shutil.copy(source, target)
    return copy


def _is_within(folder: str, path: str) -> bool:
    return os.path.realpath(path).startswith(folder + os.sep)
