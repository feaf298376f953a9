"""with-sccache.py SCCACHE COMMAND... runs the command with that sccache on
PATH, and a server on loopback whose cache is ./cache. Its statistics go to
./stats."""

import os
import socket
import subprocess
import sys

sccache, *command = sys.argv[1:]
with socket.socket() as free:
    free.bind(("127.0.0.1", 0))
    port = free.getsockname()[1]
os.environ.update(PATH=os.path.dirname(sccache) + ":" + os.environ["PATH"],
                  SCCACHE_SERVER_PORT=str(port),
                  SCCACHE_DIR=os.path.abspath("cache"),
                  SCCACHE_CONF=os.path.abspath("sccache.toml"))
with open("sccache.toml", "w"), open("stats", "w") as stats:
    subprocess.run([sccache, "--start-server"], check=True,
                   stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        status = subprocess.run(command).returncode
    finally:
        subprocess.run([sccache, "--stop-server"], check=True, stdout=stats)
sys.exit(status)
