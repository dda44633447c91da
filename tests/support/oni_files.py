"""Writes .oni files from the format's description. The SDK tests check that OpenNI 2 plays them."""

import struct

import numpy as np

FOV = 1.0144, 0.7898
DEPTH, IMAGE = 2, 3


def pack_16z(values):
    values = [int(value) for value in np.ravel(values)]
    out, at = bytearray(struct.pack("<H", values[0])), 1

    def step(index):
        change = values[index] - values[index - 1] if index < len(values) else 99
        return 6 - change if abs(change) <= 6 else None

    def escape(index):
        change = values[index] - values[index - 1]
        return bytes([192 - change]) if abs(change) <= 63 else struct.pack(">H", values[index])

    while at < len(values):
        pairs = 0
        while pairs < 15 and step(at + 2 * pairs) == step(at + 2 * pairs + 1) == 6:
            pairs += 1
        if pairs:
            out.append(0xE0 + pairs)
            at += 2 * pairs
        elif step(at) is None:
            out += b"\xff" + escape(at)
            at += 1
        else:
            low = 13 if at + 1 == len(values) else step(at + 1)
            out += bytes([step(at) << 4 | 15]) + escape(at + 1) if low is None else bytes([step(at) << 4 | low])
            at += 2
    return bytes(out)


def pack_16zt(values):
    table, indices = np.unique(values, return_inverse=True)
    return struct.pack("<H", len(table)) + table.astype("<u2").tobytes() + pack_16z(indices)


def pack_8z(values):
    values = [int(value) for value in np.ravel(values)]
    out, at = bytearray(values[:1]), 1
    while at < len(values):
        if values[at : at + 4] == [values[at - 1]] * 4:
            out.append(0xE2)
            at += 4
            continue
        nibbles = []
        for index in range(at, min(at + 2, len(values))):
            change = values[index] - values[index - 1]
            nibbles += [6 - change] if abs(change) <= 6 else [15, values[index] >> 4, values[index] & 15]
        nibbles += [13] * (len(nibbles) % 2)
        out += bytes(high << 4 | low for high, low in zip(nibbles[::2], nibbles[1::2], strict=True))
        at += 2
    return bytes(out)


PACKERS = {b"NONE": np.ndarray.tobytes, b"16zP": pack_16z, b"16zT": pack_16zt, b"Im8z": pack_8z}


class OniFile:
    """Records in the order of the calls. `old` is version 1.0.0.4, with 32-bit offsets and no seek tables."""

    def __init__(self, old=False):
        self.old = old
        self.data = bytearray(struct.pack("<4sBBHIQI", b"NI10", 1, 0, *((0, 4) if old else (1, 0)), 0, IMAGE))
        self.codecs, self.tables, self.summary_at, self.configuration = {}, {}, {}, 0

    def record(self, kind, node, fields=b"", payload=b""):
        undo = bytes(4 if self.old else 8)
        sizes = 20 + len(undo) + len(fields), len(payload)
        self.data += struct.pack("<4sIIII", b"NIR\0", kind, node, *sizes) + undo + fields + payload

    def add_node(self, node, codec, size=(32, 24), **properties):
        self.codecs[node], self.tables[node] = codec, []
        fields = _string(f"Node{node}") + struct.pack("<I4s", node, codec)
        self.record(2 if self.old else 13, node, fields + (b"" if self.old else bytes(28)))
        self.summary_at[node] = len(self.data) - 28
        self.set(node, xnIsGenerating=1, xnBytesPerPixel=2 if node == DEPTH else 3)
        self.set_size(node, size)
        usual = (
            {"xnFOV": struct.pack("<dd", *FOV), "xnDeviceMaxDepth": 10000} if node == DEPTH else {"xnPixelFormat": 1}
        )
        self.set(node, **{"xnCropping": bytes(12), **usual, **properties})
        self.record(9, node)
        return self

    def set(self, node, **properties):
        self.configuration += 1
        for name, value in properties.items():
            if value is not None:
                kind, value = (3, struct.pack("<Q", value)) if isinstance(value, int) else (6, value)
                self.record(kind, node, _string(name) + struct.pack("<I", len(value)) + value)

    def set_size(self, node, size):
        self.set(node, xnMapOutputMode=struct.pack("<III", *size, 30))

    def add_frame(self, node, stamp, image):
        table = self.tables[node]
        if not table:
            self.record(8, node, bytes(12))
        table.append(struct.pack("<QIQ", stamp, self.configuration, len(self.data)))
        payload = image if isinstance(image, bytes) else PACKERS[self.codecs[node]](image)
        self.record(10, node, struct.pack("<QI", stamp, len(table)), payload)
        return self

    def save(self, path, finished=True):
        for node, table in self.tables.items() if finished and not self.old else ():
            stamps = [int.from_bytes(entry[:8], "little") for entry in table] or [0]
            summary = len(table), stamps[0], stamps[-1], len(self.data)
            struct.pack_into("<IQQQ", self.data, self.summary_at[node], *summary)
            struct.pack_into("<Q", self.data, 12, stamps[-1])
            self.record(14, node, payload=bytes(20) + b"".join(table))
        if finished:
            self.record(11, 0)
        path.write_bytes(self.data)
        return path


def _string(text):
    return struct.pack("<I", len(text) + 1) + text.encode() + b"\0"
