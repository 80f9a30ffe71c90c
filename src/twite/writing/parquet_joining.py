"""Joining Parquet files end to end, so that many workers can encode the row groups of one file.

PyArrow joins footers, but cannot move the offsets in them. That takes a walk through the footer,
which is in Thrift's compact protocol. The fields' numbers are those of parquet.thrift.
"""

import io
from collections.abc import Iterable
from typing import IO

_MAGIC = b"PAR1"
# From the footer through a row group and its columns: where each of them and their pages start.
_OFFSETS = {(4, 5), (4, 1, 2), (4, 1, 3, 9), (4, 1, 3, 10), (4, 1, 3, 11)}
_BYTE, _I16, _I32, _I64, _DOUBLE, _BINARY, _LIST, _STRUCT = 3, 4, 5, 6, 7, 8, 9, 12


def write_joined(file: IO[bytes], parts: Iterable[bytes]) -> None:
    """There is at least one part. All have one schema, and neither page indexes nor Bloom filters."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    file.write(_MAGIC)
    joined, shift = None, 0
    for part in parts:
        pages_end = len(part) - 8 - int.from_bytes(part[-8:-4], "little")
        footer = _moved(io.BytesIO(part[pages_end:]), _STRUCT, (), shift)
        about = pq.read_metadata(
            pa.BufferReader(_MAGIC + footer + len(footer).to_bytes(4, "little") + _MAGIC)
        )
        if joined is None:
            joined = about
        else:
            joined.append_row_groups(about)
        shift += file.write(part[len(_MAGIC) : pages_end])
    assert joined is not None
    joined.write_metadata_file(ending := pa.BufferOutputStream())
    file.write(ending.getvalue().to_pybytes().removeprefix(_MAGIC))


def _moved(footer: io.BytesIO, kind: int, path: tuple[int, ...], shift: int) -> bytes:
    """The next value, with `shift` added to the offsets in it."""
    if kind in (_I16, _I32, _I64):
        # Whole numbers are stored doubled, and an offset of 0 means that there is none.
        number = _read_number(footer)
        return _number(number + 2 * shift if number and path in _OFFSETS else number)
    if kind == _BINARY:
        return _number(size := _read_number(footer)) + footer.read(size)
    if kind == _LIST:
        count, inner = divmod((head := footer.read(1))[0], 16)
        if count == 15:
            head += _number(count := _read_number(footer))
        return head + b"".join(_moved(footer, max(inner, _BYTE), path, shift) for _ in range(count))
    if kind == _STRUCT:
        fields, field = [], 0
        while (head := footer.read(1))[0]:
            step, inner = divmod(head[0], 16)
            field = field + step if step else _read_number(footer) // 2
            fields += [
                head,
                b"" if step else _number(2 * field),
                _moved(footer, inner, (*path, field), shift),
            ]
        return b"".join([*fields, head])
    # A field's head holds its value if that is true or false.
    return footer.read({1: 0, 2: 0, _BYTE: 1, _DOUBLE: 8}[kind])


def _read_number(footer: io.BytesIO) -> int:
    byte = footer.read(1)[0]
    return byte if byte < 128 else byte - 128 + 128 * _read_number(footer)


def _number(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([128 + number % 128]) + _number(number // 128)
