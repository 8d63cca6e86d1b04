"""Each test class's dependencies, in the text formats of Ekstazi and STARTS."""

from collections import defaultdict
from collections.abc import Mapping

Dependencies = Mapping[str, Mapping[str, int]]
"""For each test class, the URL and the CRC-32 of each class file."""


def ekstazi_files(dependencies: Dependencies) -> dict[str, str]:
    return {
        f".ekstazi/{test}.clz": "# 1\n"
        + "".join(f"{url} _ {crc}\n" for url, crc in sorted(its.items()))
        for test, its in dependencies.items()
    }


def starts_files(dependencies: Dependencies) -> dict[str, str]:
    users = defaultdict(list)
    for test, its in sorted(dependencies.items()):
        for item in its.items():
            users[item].append(test)
    lines = (f"{url} {crc} {','.join(tests)}\n" for (url, crc), tests in sorted(users.items()))
    return {".starts/deps.zlc": "PLAIN_TEXT\n" + "".join(lines)} if users else {}
