"""What a build needs of finerts when the build is the one that started it."""

from typing import Protocol


class Host(Protocol):
    def take_notes(self) -> list[str]:
        """The lines that the build should print for finerts."""

    def end(self) -> None: ...
