"""The relay's side of negentropy version 1. It lists a range that differs, or cuts it in eight."""

import bisect
import hashlib
import io

_END = 1 << 64
_SKIP, _FINGERPRINT, _IDS = range(3)


def _number(value):
    digits = [value & 127]
    while value := value >> 7:
        digits.insert(0, value & 127 | 128)
    return bytes(digits)


def _read_number(stream):
    value = 0
    while (digit := stream.read(1)[0]) & 128:
        value = (value | digit & 127) << 7
    return value | digit


def _fingerprint(items):
    total = sum(int.from_bytes(item[1], "little") for item in items) % (1 << 256)
    return hashlib.sha256(total.to_bytes(32, "little") + _number(len(items))).digest()[:16]


def _ranges(message):
    stream, time = io.BytesIO(message[1:]), 0
    while stream.tell() < len(message) - 1:
        step = _read_number(stream)
        time = time + step - 1 if step else _END
        prefix, mode = stream.read(_read_number(stream)), _read_number(stream)
        size = 32 * _read_number(stream) if mode == _IDS else 16 * mode
        yield (time, prefix), mode, stream.read(size)


def answer(items, text):
    """`items` are sorted pairs of a time and the bytes of an id."""
    out, first = [], 0
    for bound, mode, payload in _ranges(bytes.fromhex(text)):
        end = bisect.bisect_left(items, bound)
        ours, first = items[first:end], end
        if mode == _SKIP or (mode == _FINGERPRINT and payload == _fingerprint(ours)):
            out.append((bound, _number(_SKIP)))
        elif mode == _IDS or len(ours) < 24:
            ids = b"".join(item[1] for item in ours)
            out.append((bound, _number(_IDS) + _number(len(ours)) + ids))
        else:
            for start in range(0, len(ours), size := -(-len(ours) // 8)):
                upper = ours[start + size] if start + size < len(ours) else bound
                out.append((upper, _number(_FINGERPRINT) + _fingerprint(ours[start:][:size])))

    written, last = b"\x61", 0
    for (time, prefix), rest in out:
        written += _number(0 if time == _END else time - last + 1)
        written += _number(len(prefix)) + prefix + rest
        last = time
    return written.hex()
