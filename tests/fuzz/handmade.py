"""Files that are put together by hand, because no writer would make them or damage them."""

import io
import struct
import zlib
from dataclasses import dataclass

import numpy as np
import tifffile
from PIL import Image

WIDTH, HEIGHT, BITS, COMPRESSION, PHOTOMETRIC, SAMPLES = 256, 257, 258, 259, 262, 277
STRIP_OFFSETS, ROWS_PER_STRIP, STRIP_BYTES = 273, 278, 279
TILE_WIDTH, TILE_HEIGHT, TILE_OFFSETS, TILE_BYTES = 322, 323, 324, 325
PIECE_SIDE = 16

# Pillow's name for each codec, and TIFF's number. YCbCr takes a path of its own in the reader.
FAX_CODECS = {"tiff_ccitt": 2, "group3": 3, "group4": 4}
JPEG_CODECS = {"jpeg": 7, "jpeg_ycbcr": 7}
CODECS = {"raw": 1, "tiff_lzw": 5, "tiff_adobe_deflate": 8, "packbits": 32773}
CODECS |= {"lzma": 34925, "zstd": 50000, **FAX_CODECS, **JPEG_CODECS}


@dataclass
class Tiff:
    """One image's tags, and its encoded strips or tiles."""

    tags: dict[int, int]
    pieces: list[bytes]

    def file(self):
        """The pieces follow the header, and then come the long values and the directory."""
        sizes = [len(piece) for piece in self.pieces]
        places = (
            (TILE_OFFSETS, TILE_BYTES) if TILE_WIDTH in self.tags else (STRIP_OFFSETS, STRIP_BYTES)
        )
        tags = {tag: [value] for tag, value in self.tags.items()}
        tags |= {places[0]: np.cumsum([8, *sizes[:-1]]).tolist(), places[1]: sizes}
        body, entries = b"".join(self.pieces) + bytes(sum(sizes) % 2), b""
        for tag, values in sorted(tags.items()):
            field = values[0] if len(values) == 1 else 8 + len(body)
            entries += struct.pack("<HHII", tag, 4, len(values), field)
            body += struct.pack(f"<{len(values)}I", *values) if len(values) > 1 else b""
        directory = struct.pack("<H", len(tags)) + entries + bytes(4)
        return b"II*\0" + struct.pack("<I", 8 + len(body)) + body + directory


def picture_for(codec, height, width):
    """Noise that the codec can hold: black and white for a fax, and otherwise grey or RGB."""
    shape = (height, width, 3) if codec == "jpeg_ycbcr" else (height, width)
    pixels = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    return np.uint8(255) * (pixels > 127) if codec in FAX_CODECS else pixels


def encoded(codec, pixels):
    """The pixels as one strip or tile."""
    file, image = io.BytesIO(), Image.fromarray(pixels)
    if codec in JPEG_CODECS:
        image.save(file, "jpeg", quality=100, subsampling=0)
        return file.getvalue()
    image = image.convert("1") if codec in FAX_CODECS else image
    image.save(file, "tiff", compression=codec, strip_size=1 << 30)
    page = tifffile.TiffFile(io.BytesIO(file.getvalue())).pages[0]
    return file.getvalue()[page.dataoffsets[0] :][: page.databytecounts[0]]


def tiff(codec, pixels, tiled=False, side=PIECE_SIDE):
    """The pixels in square tiles of `side`, or in strips of that many rows."""
    height, width = pixels.shape[:2]
    tags = {WIDTH: width, HEIGHT: height, COMPRESSION: CODECS[codec]}
    tags |= {BITS: 1 if codec in FAX_CODECS else 8}
    tags |= {PHOTOMETRIC: 6, SAMPLES: 3} if pixels.ndim == 3 else {PHOTOMETRIC: 1}
    tags |= {TILE_WIDTH: side, TILE_HEIGHT: side} if tiled else {ROWS_PER_STRIP: side}
    if tiled:
        pixels = np.pad(pixels, [(0, -height % side), (0, -width % side), (0, 0)][: pixels.ndim])
    columns = side if tiled else width
    corners = [(y, x) for y in range(0, height, side) for x in range(0, width, columns)]
    return Tiff(tags, [encoded(codec, pixels[y : y + side, x : x + columns]) for y, x in corners])


def jpeg_segment(marker, content):
    return bytes([0xFF, marker]) + struct.pack(">H", len(content) + 2) + content


def lossless_jpeg(grey):
    """A JPEG of process 14, in which each pixel is coded as its difference from the one before.

    The first column is predicted from above, and the first pixel from 128. A difference is its
    length in bits, as a code of 4 bits, and then those bits; a negative one is first lowered by 1.
    """
    values = grey.astype(int)
    predictions = np.roll(values, 1, axis=1)
    predictions[:, 0] = [128, *values[:-1, 0]]
    bits = ""
    for difference in (values - predictions).ravel().tolist():
        length = abs(difference).bit_length()
        code = length << length | (difference - (difference < 0)) % (1 << length)
        bits += f"{code:0{4 + length}b}"
    scan = np.packbits([int(bit) for bit in bits + "1" * (-len(bits) % 8)]).tobytes()
    return (
        b"\xff\xd8"
        + jpeg_segment(0xC3, struct.pack(">BHH", 8, *grey.shape) + b"\x01\x01\x11\x00")
        + jpeg_segment(0xC4, bytes([0, 0, 0, 0, 9, *[0] * 12, *range(9)]))
        + jpeg_segment(0xDA, b"\x01\x01\x00\x01\x00\x00")
        + scan.replace(b"\xff", b"\xff\x00")
        + b"\xff\xd9"
    )


def png_chunk(name, content):
    checksum = zlib.crc32(name + content)
    return struct.pack(">I", len(content)) + name + content + struct.pack(">I", checksum)


def grey_png(height, width, *pieces):
    """An 8-bit PNG with an IDAT chunk for each piece of a zlib stream."""
    header = png_chunk(b"IHDR", struct.pack(">IIB4x", width, height, 8))
    chunks = b"".join(png_chunk(b"IDAT", piece) for piece in pieces)
    return b"\x89PNG\r\n\x1a\n" + header + chunks + png_chunk(b"IEND", b"")


def with_png_chunks(file, *chunks):
    """They follow the header."""
    return file[:33] + b"".join(chunks) + file[33:]


def grey_profile(gamma):
    """An ICC profile of version 2, with a white point and a curve."""
    white = struct.pack(">3I", 63190, 65536, 54061)
    tags = {b"wtpt": b"XYZ " + bytes(4) + white}
    tags[b"kTRC"] = b"curv" + struct.pack(">IIH2x", 0, 1, round(256 * gamma))
    table, data = struct.pack(">I", len(tags)), b""
    for name, content in tags.items():
        table += name + struct.pack(">II", 132 + 12 * len(tags) + len(data), len(content))
        data += content
    header = struct.pack(">I4xI", 128 + len(table + data), 0x02100000) + b"mntrGRAYXYZ "
    return (header + bytes(12) + b"acsp" + bytes(28) + white).ljust(128, b"\0") + table + data


def bmp(
    width, height, bits, data, compression=0, palette=b"", masks=(), header_bytes=40, profile=b""
):
    """A header of 12 bytes is OS/2's, whose palette has 3 bytes for each colour and not 4."""
    if header_bytes == 12:
        info = struct.pack("<IHHHH", 12, width, height, 1, bits)
    else:
        fields = (header_bytes, width, height, 1, bits, compression, len(palette) // 4)
        info = struct.pack(f"<IiiHHI12xI4x{len(masks)}I", *fields, *masks).ljust(
            header_bytes, b"\0"
        )
    if profile:
        place = struct.pack("<II4x", len(info + palette + data), len(profile))
        info = info[:56] + b"DEBM" + info[60:112] + place
    offset = 14 + len(info + palette)
    return (
        b"BM" + struct.pack("<I4xI", offset + len(data), offset) + info + palette + data + profile
    )


def progressive_jpeg(side, scans):
    """Flat grey. Its second scan holds nothing, and is repeated."""
    file = io.BytesIO()
    Image.new("L", (side, side), 128).save(file, "jpeg", progressive=True)
    whole = file.getvalue()
    start = whole.index(b"\xff\xda", whole.index(b"\xff\xda") + 2)
    end = whole.index(b"\xff\xc4", start)
    return whole[:end] + whole[start:end] * (scans - whole.count(b"\xff\xda")) + whole[end:]
