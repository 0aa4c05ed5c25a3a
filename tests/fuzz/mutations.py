"""Damaged copies of a file, which are the same on every run."""

import random
import re
import struct

from handmade import png_chunk

BYTES = (0, 1, 2, 3, 4, 8, 16, 32, 64, 127, 128, 255)
WORDS = (
    bytes(4),
    b"\xff\xff\xff\xff",
    b"\xff\xff\xff\x7f",
    b"\x00\x00\x00\x80",
    b"\x00\x01\x00\x00",
)
NUMBERS = (
    b"0",
    b"-1",
    b"3",
    b"256",
    b"65536",
    b"4294967297",
    b"1e39",
    b"1e-320",
    b"nan",
    b"",
    b"[]",
)


def _with_sound_checksums(png):
    """Otherwise libpng would refuse nearly every mutation for its CRC alone."""
    file, at = png[:8], 8
    while at + 12 <= len(png):
        end = at + 8 + struct.unpack_from(">I", png, at)[0]
        if end + 4 > len(png):
            break
        file, at = file + png_chunk(png[at + 4 : at + 8], png[at + 8 : end]), end + 4
    return file + png[at:]


def _changed_once(file, chance):
    # Headers and directories lie at the two ends, so half of the changes go there.
    at = chance.choice([chance.randrange(len(file)), chance.randrange(-200, 200) % len(file)])
    end = at + chance.choice((1, 2, 4, 12, 40))
    kind = chance.randrange(7)
    if kind == 0 and (numbers := list(re.finditer(rb"[-.\d]+", file))):
        at, end = chance.choice(numbers).span()
        return file[:at] + chance.choice(NUMBERS) + file[end:]
    if kind == 1:
        return file[:at] + file[at:end] * chance.choice((0, 2)) + file[end:]
    if kind == 2:
        return file[:at] + chance.choice(WORDS) + file[at + 4 :]
    byte = chance.choice((chance.choice(BYTES), file[at] ^ 1 << chance.randrange(8), file[at] + 1))
    return file[:at] + bytes([byte % 256]) + file[at + 1 :]


def mutations(file, count):
    """Yields the file, up to count / 4 truncations, and `count` copies with 1 to 3 changes."""
    yield file
    chance = random.Random(0)
    for length in chance.sample(range(len(file)), min(len(file), count // 4)):
        yield file[:length]
    for _ in range(count):
        damaged = file
        for _ in range(chance.choice((1, 1, 2, 3))):
            damaged = _changed_once(damaged, chance) or file
        yield _with_sound_checksums(damaged) if file.startswith(b"\x89PNG") else damaged
