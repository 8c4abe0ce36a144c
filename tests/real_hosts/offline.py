"""Run a command with only loopback for a network, as an ordinary user (Linux only).

Real hosts call home when they can, and Claude Code refuses bypassPermissions to root.
"""

import fcntl
import os
import socket
import struct
import sys

SIOCSIFFLAGS, IFF_UP = 0x8914, 1
INSIDE = "--inside"

if sys.argv[1] != INSIDE:
    user = [f"--map-user={os.getuid() or 1000}", f"--map-group={os.getgid() or 1000}"]
    again = [sys.executable, __file__, INSIDE, *sys.argv[1:]]
    os.execvp("unshare", ["unshare", "--net", "--keep-caps", *user, *again])
with socket.socket() as channel:
    fcntl.ioctl(channel, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
os.execvp(sys.argv[2], sys.argv[2:])
