"""Runs the whole job on the example site, afresh, while the example server stands in for the Web."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from server import serving

HERE = Path(__file__).parent

if __name__ == "__main__":
    shutil.rmtree(HERE / "demo-output", ignore_errors=True)
    with serving():
        command = [sys.executable, "-m", "weblinks", "check", "--config", str(HERE / "demo.toml")]
        status = subprocess.run(command, env={**os.environ, "no_proxy": "127.0.0.1"}, check=False).returncode
    # The site is broken on purpose, so findings are the demo's success.
    sys.exit(0 if status == 1 else status or 2)
