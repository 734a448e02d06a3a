"""pyftpdlib on loopback, in a process of its own: its modules warn of their deprecation."""

import subprocess
import sys
from contextlib import contextmanager

_SERVER = """
import logging, sys
from pyftpdlib.authorizers import DummyAuthorizer
from pyftpdlib.handlers import FTPHandler
from pyftpdlib.servers import FTPServer
root, ip, log = sys.argv[1:]
logging.basicConfig(filename=log, level=logging.DEBUG)
FTPHandler.authorizer, FTPHandler.auth_failed_timeout = DummyAuthorizer(), 0.01
FTPHandler.authorizer.add_anonymous(root)
FTPHandler.authorizer.add_user("ann", "p@ss", root)
server = FTPServer((ip, 0), FTPHandler)
print(server.address[1], flush=True)
server.serve_forever()
"""


@contextmanager
def ftp_server(root, ip, log):
    """Serve `root` to anonymous and to ann (password p@ss), and give the host and port. `log` gets every command."""
    with subprocess.Popen([sys.executable, "-c", _SERVER, root, ip, log], stdout=subprocess.PIPE, text=True) as server:
        try:
            yield f"{ip}:{int(server.stdout.readline())}"
        finally:
            server.terminate()
