"""Shows a selection: records a copy of the shop, breaks one method, and runs again."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path


def finerts_run(project: Path, comment: str) -> int:
    print(f"\n$ finerts run    # {comment}", flush=True)
    command = [sys.executable, "-m", "finerts", "run", "--direct"]
    return subprocess.run(command, cwd=project, check=False).returncode


with tempfile.TemporaryDirectory() as scratch:
    shop = Path(scratch, "shop")
    shutil.copytree(Path(__file__).with_name("shop"), shop, ignore=shutil.ignore_patterns(".mrts"))
    statuses = [finerts_run(shop, "the first run records"), finerts_run(shop, "nothing changed")]
    source = shop / "src/main/java/shop/Shipping.java"
    source.write_text(source.read_text().replace(">= 5000", "> 5000"))
    statuses.append(finerts_run(shop, "after a slip in Shipping.fee"))
sys.exit(statuses != [0, 0, 1])
