"""Notices a stored file that is not as it was written. Parquet reads on past a flipped bit."""

import os
import zlib
from pathlib import Path
from typing import BinaryIO

_BLOCK = 2**20
_TAIL = 8  # A Parquet file ends with its footer's length and four magic bytes.
_DIGITS = 8


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return f"{_crc(file, path.stat().st_size):08x}"


def seal(build: Path) -> None:
    """Puts a build's checksum just before its footer, where readers do not look.

    Kept inside the file, it is moved, shared and deleted with it.
    """
    digits = checksum(build).encode()
    with build.open("r+b") as file:
        file.seek(start := _footer_start(file))
        footer = file.read()
        file.seek(start)
        file.write(digits + footer)


def is_sealed(build: Path) -> bool:
    with build.open("rb") as file:
        if (start := _footer_start(file) - _DIGITS) < 0:
            return False
        file.seek(0)
        body, digits = _crc(file, start), file.read(_DIGITS)
        return digits == b"%08x" % zlib.crc32(file.read(), body)


def _footer_start(file: BinaryIO) -> int:
    end = file.seek(0, os.SEEK_END) - _TAIL
    file.seek(max(end, 0))
    return end - int.from_bytes(file.read(4), "little")


def _crc(file: BinaryIO, size: int) -> int:
    crc = 0
    for at in range(0, size, _BLOCK):
        crc = zlib.crc32(file.read(min(_BLOCK, size - at)), crc)
    return crc
