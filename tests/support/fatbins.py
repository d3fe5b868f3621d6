"""Makes fatbins, cubins and PTX with NVIDIA's headers and no real code, so no toolkit is needed.

Images are named as cudatrace prints them: "sm_90a", "compute_80", "lto_80".
"""

import re
import struct
from pathlib import Path

import zstandard

from support.harness import compile_library, cudatrace_json

KINDS = {"compute": 1, "sm": 2, "lto": 8}
SUFFIX_FLAGS = {"": 0, "a": 0x100000, "f": 0x200000}
COMPRESSION_FLAGS = {None: 0, "lz4": 0x2000, "zstd": 0x8000}
ELF_HEADER = struct.Struct("<4s5B7xHHIQQQIHHHHHH")
SECTION_HEADER = struct.Struct("<IIQQQQIIQQ")


def split_name(name):
    kind, sm, suffix = re.fullmatch(r"(sm|compute|lto)_(\d+)([af]?)", name).groups()
    return kind, int(sm), suffix


def cubin(name, cuda=(13, 0), has_kernel=True):
    """A cubin that marks its architecture as that release of ptxas does."""
    _, sm, suffix = split_name(name)
    exact = suffix == "a"
    if cuda >= (13, 0):
        abi, flags, attributes = 8, sm << 8, bytes([4, 11, 4, 0, 2, 9, 1, 0, 2, 9, exact, 0])
    elif sm >= 100:
        abi, flags, attributes = 8, sm << 8 | 0x8 * exact, bytes([2, 2, 1, 0])
    else:
        abi, flags, attributes = 7, sm | 0x800 * exact, b""
    names = b"\0.shstrtab\0.nv.compat\0.text.kernel\0"
    sections = [(b"\0", 0, b""), (b".shstrtab", 3, names), (b".nv.compat", 0x70000086, attributes)]
    if has_kernel:
        sections.append((b".text.kernel", 1, name.encode()))
    body = headers = b""
    for title, kind, contents in sections:
        place = (ELF_HEADER.size + len(body), len(contents))
        headers += SECTION_HEADER.pack(names.index(title), kind, 0, 0, *place, 0, 0, 1, 0)
        body += padded(contents)
    identity = (b"\x7fELF", 2, 1, 1, 0x41, abi, 2, 190, 1)
    tables = (
        0,
        0,
        ELF_HEADER.size + len(body),
        flags,
        ELF_HEADER.size,
        56,
        0,
        64,
        len(sections),
        1,
    )
    return ELF_HEADER.pack(*identity, *tables) + body + headers


def ptx(name, isa="8.0"):
    _, sm, suffix = split_name(name)
    header = f"//\n// For a test\n//\n\n.version {isa}\n.target sm_{sm}{suffix}\n.address_size 64\n"
    return f"{header}\n.visible .entry kernel()\n{{\n\tret;\n}}\n".encode()


def padded(data):
    return data + bytes(-len(data) % 8)


def lz4_literals(data):
    """An LZ4 block that is one run of literals."""
    if len(data) < 15:
        return bytes([len(data) << 4]) + data
    full, rest = divmod(len(data) - 15, 255)
    return b"\xf0" + b"\xff" * full + bytes([rest]) + data


def entry(name, *, isa="8.0", compression=None, payload=None, **fields):
    """One image with its header. `fields` replace values of the header."""
    kind, sm, suffix = split_name(name)
    if payload is None:
        payload = ptx(name, isa) + b"\0" if kind == "compute" else cubin(name)
    packers = {None: bytes, "lz4": lz4_literals, "zstd": zstandard.compress}
    packed = packers[compression](payload)
    major, minor = map(int, isa.split("."))
    header = {
        "kind": KINDS[kind],
        "header_size": 64,
        "stored_size": len(padded(packed)),
        "compressed_size": len(packed) if compression else 0,
        "isa_minor": minor,
        "isa_major": major,
        "sm": sm,
        "flags": 0x11 | SUFFIX_FLAGS[suffix] | COMPRESSION_FLAGS[compression],
        "uncompressed_size": len(payload) if compression else 0,
        **fields,
    }
    return struct.pack("<H2xIQI4xHHI8xQ8xQ", *header.values()) + padded(packed)


def fatbin(*images):
    """A container. Each image is a name, or what `entry` returned."""
    entries = b"".join(entry(image) if isinstance(image, str) else image for image in images)
    return struct.pack("<IHHQ", 0xBA55ED50, 1, 16, len(entries)) + entries


def section_source(contents, section=".nv_fatbin"):
    """C source that puts bytes in a section, as nvcc does with a fatbin."""
    attributes = f'__attribute__((used, aligned(8), section("{section}")))'
    name = re.sub(r"\W", "_", f"code{section}")
    return (
        f"{attributes} static const unsigned char {name}[] = {{{','.join(map(str, contents))}}};\n"
    )


def gpu_library(path, *fatbins):
    return compile_library(Path(path), section_source(b"".join(fatbins)))


def saved(path, contents):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(contents)
    return path


def inspected(path, *options, **expectations):
    """What `cudatrace inspect --json` says of one file."""
    (file,) = cudatrace_json("inspect", *options, path, **expectations)["files"]
    return file
