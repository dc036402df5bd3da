"""Reads and alters the bytes of a crash record."""

import struct
import zlib

# Offsets in a record of version 1.
RUNNING, CPU_STACK, CFSR, MTVAL, MODELS, MODEL_BYTES = 12, 40, 52, 60, 332, 92


def lines_of(zoo, exhibit):
    return [line for line in zoo.printed[exhibit].splitlines() if line.startswith("MGCR")]


def bytes_of(lines):
    return b"".join(struct.pack("<I", int(word, 16)) for line in lines for word in line.split()[2:])


def patched(record, words):
    """With other words at some offsets, and a CRC to suit."""
    body = bytearray(record[:-4])
    for offset, word in words.items():
        struct.pack_into("<I", body, offset, word)
    return bytes(body) + struct.pack("<I", zlib.crc32(body))


def word_at(record, offset):
    return struct.unpack_from("<I", record, offset)[0]
