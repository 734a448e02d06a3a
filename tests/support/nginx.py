"""A real nginx on loopback."""

import shutil
import socket
import subprocess
import time
from contextlib import contextmanager, suppress

import pytest

_CONFIG = """
daemon off; master_process off; pid nginx.pid; error_log stderr;
events {{}}
http {{
    access_log access.log;
    client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp; uwsgi_temp_path tmp; scgi_temp_path tmp;
    types {{ text/html html htm; text/css css; application/pdf pdf; image/png png; }}
    default_type application/octet-stream;
    gzip on;
    server {{ listen 127.0.0.1:{port}; root "{root}"; index index.html index.htm; {directives} }}
}}
"""


@contextmanager
def nginx(root, scratch, directives=""):
    """Serve the folder `root`, and give its URL, without a last slash. `scratch` gets `access.log`."""
    program = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
    if not program:
        pytest.skip("nginx is not installed")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    scratch.mkdir(parents=True, exist_ok=True)
    (scratch / "nginx.conf").write_text(_CONFIG.format(port=port, root=root, directives=directives))
    with subprocess.Popen([program, "-p", str(scratch), "-c", "nginx.conf", "-e", "stderr"]) as server:
        try:
            _wait_for(server, port)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


def _wait_for(server, port):
    for _ in range(600):
        assert server.poll() is None, "nginx did not start"
        with suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.05)
    raise AssertionError("nginx does not listen")
