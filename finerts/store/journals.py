"""Reads the journals that test JVMs write, while they are being written."""

import json
import os

from finerts.facts.recording import Recording


class Journals:
    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._offsets: dict[str, int] = {}
        self._recordings: dict[str, Recording] = {}

    def read(self) -> list[Recording]:
        """Take in what is new. A journal is not read past damage, so it never seems to end."""
        for name in sorted(os.listdir(self._folder)):
            if name.endswith(".jsonl"):
                self._read(name, self._recordings.setdefault(name, Recording()))
        return list(self._recordings.values())

    def _read(self, name: str, recording: Recording) -> None:
        if recording.is_damaged:
            return
        with open(os.path.join(self._folder, name), "rb") as file:
            file.seek(self._offsets.get(name, 0))
            whole_lines = file.read().rpartition(b"\n")[0]
        if not whole_lines:
            return
        self._offsets[name] = self._offsets.get(name, 0) + len(whole_lines) + 1
        try:
            for record in json.loads(b"[" + whole_lines.replace(b"\n", b",") + b"]"):
                recording.add(record)
        except (ValueError, TypeError, KeyError, OverflowError, RecursionError) as error:
            recording.is_damaged = True
            recording.faults.append(f"its journal is damaged: {error}")
