"""Wraps files as tools do that the tests do not have: wrap.py KIND ARGUMENT... > OUTPUT."""

import struct
import sys
import zlib
from pathlib import Path


def pyinstaller(launcher: str, *names: str) -> bytes:
    """A one-file program. Its members are compressed binaries, after one piece of byte code."""
    data = table = b""
    members = [("main", b"s", b"code")] + [(name, b"b", Path(name).read_bytes()) for name in names]
    for name, kind, content in members:
        stored = zlib.compress(content)
        text = name.encode() + bytes(16 - (18 + len(name)) % 16)
        table += struct.pack(
            "!IIIIBc", 18 + len(text), len(data), len(stored), len(content), 1, kind
        )
        table += text
        data += stored
    magic = b"MEI\014\013\012\013\016"
    size = len(data) + len(table) + 88
    cookie = struct.pack("!8sIIII64s", magic, size, len(data), len(table), 312, b"libpython3.so")
    return Path(launcher).read_bytes() + data + table + cookie


def sif(*partitions: str) -> bytes:
    """An Apptainer image for x86-64, whose first partition is its root file system."""
    start = 4096 + 585 * len(partitions)
    data = table = b""
    for number, name in enumerate(partitions, 1):
        content = Path(name).read_bytes()
        table += struct.pack("<i?I8xqq", 0x4004, True, number, start + len(data), len(content))
        table += bytes(168) + struct.pack("<ii376x", 1, 2 if number == 1 else 3)
        data += content
    header = b"#!/usr/bin/env run-singularity\n\0SIF_MAGIC\x0001\x0002\0" + bytes(40)
    header += struct.pack("<qq", len(partitions), 4096)
    return header.ljust(4096, b"\0") + table + data


if __name__ == "__main__":
    arguments = sys.argv[2:]
    sys.stdout.buffer.write(sif(*arguments) if sys.argv[1] == "sif" else pyinstaller(*arguments))
