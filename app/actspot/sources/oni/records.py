"""The container of an OpenNI recording: its streams, their properties, and where each frame lies."""

import struct
from array import array
from dataclasses import dataclass, field
from typing import BinaryIO, NamedTuple

import numpy as np

from actspot.core.errors import ActspotError

DEPTH_NODE, IMAGE_NODE = 2, 3

_FILE_HEADER = struct.Struct("<4sBBHIQI")
_RECORD = struct.Struct("<4sIIII")
_NODE_ADDED, _PROPERTY, _FRAME, _END, _SEEK_TABLE = (2, 12, 13), (3, 4, 5, 6), 10, 11, 14
_IMAGE_PROPERTIES = {
    b"xnMapOutputMode",
    b"xnFOV",
    b"xnRealWorldTranslationData",
    b"oniPixelFormat",
    b"xnPixelFormat",
    b"xnCropping",
    b"xnMirror",
}
_LONGEST_FIELDS = 1024  # of the records that matter here


class OniRecord(NamedTuple):
    """The header and fields of one record."""

    kind: int
    node: int
    fields: bytes  # after the header
    payload_at: int
    end: int


@dataclass
class OniNode:
    """One stream of images."""

    codec: bytes
    stated_frames: int = 0
    seek_table_at: int = 0
    offsets: "array[int]" = field(default_factory=lambda: array("Q"))  # of each frame's record
    stamps: "array[int]" = field(default_factory=lambda: array("Q"))  # microseconds
    # The properties in force from each frame number on.
    properties: dict[int, dict[bytes, bytes]] = field(default_factory=lambda: {0: {}})

    def set_property(self, name: bytes, value: bytes) -> None:
        latest = next(reversed(self.properties.values()))
        if name in _IMAGE_PROPERTIES and latest.get(name) != value:
            self.properties[len(self.offsets)] = {**latest, name: value}


class OniRecords:
    """Random access to the records of an open file."""

    def __init__(self, file: BinaryIO, name: str) -> None:
        self._file = file
        self._size = file.seek(0, 2)
        file.seek(0)
        header = file.read(_FILE_HEADER.size)
        if len(header) < _FILE_HEADER.size:
            raise ActspotError(f"{name} is an OpenNI recording that is cut short before its first frame.")
        version = _FILE_HEADER.unpack(header)[1:5]
        # An unfinished 1.x file's version is all ones, which rightly counts as new.
        self._offset_type = "I" if version < (1, 0, 1, 0) else "Q"
        self._header_size = _RECORD.size + struct.calcsize(self._offset_type)

    def at(self, offset: int, fields: int = 64) -> OniRecord | None:
        """The whole record at this offset, with at most so many bytes of its fields."""
        if offset + self._header_size > self._size:
            return None
        self._file.seek(offset)
        data = self._file.read(self._header_size + fields)
        if len(data) < self._header_size:
            return None
        magic, kind, node, fields_size, payload_size = _RECORD.unpack_from(data)
        end = offset + fields_size + payload_size
        if magic != b"NIR\0" or fields_size < self._header_size or end > self._size:
            return None
        return OniRecord(kind, node, data[self._header_size : fields_size], offset + fields_size, end)

    def payload(self, record: OniRecord) -> bytes:
        self._file.seek(record.payload_at)
        return self._file.read(record.end - record.payload_at)

    def image(self, offset: int, longest: int) -> bytes:
        """The coded image of the frame record at this offset; empty if that is damaged."""
        record = self.at(offset)
        valid = record and record.kind == _FRAME and record.end - record.payload_at <= longest
        return self.payload(record) if record and valid else b""

    def index(self) -> tuple[dict[int, OniNode], bool]:
        """The first depth and the first image stream that have frames, by node type; and whether the file is whole."""
        nodes: dict[int, OniNode] = {}
        types: dict[int, int] = {}
        offset, finished, tables_tried = _FILE_HEADER.size, False, False
        while not finished and (record := self.at(offset)):
            node = nodes.get(record.node)
            if record.kind == _FRAME and node and len(record.fields) >= 8:
                node.offsets.append(offset)
                node.stamps.append(int.from_bytes(record.fields[:8], "little"))
                # Once every stream has begun, its properties are known, and the seek tables can tell the rest.
                if not tables_tried and all(other.offsets for other in nodes.values()) and len(node.offsets) > 30:
                    tables_tried = True
                    finished = self._read_seek_tables(list(nodes.values()))
            elif record.kind == _END:
                finished = True
            elif record.kind in _NODE_ADDED + _PROPERTY and (whole := self.at(offset, _LONGEST_FIELDS)):
                length = int.from_bytes(whole.fields[:4], "little")
                name, rest = whole.fields[4 : 3 + length], whole.fields[4 + length :]
                if record.kind in _PROPERTY and node:
                    node.set_property(name, rest[4:])
                elif record.kind in _NODE_ADDED and not node:
                    types[record.node] = int.from_bytes(rest[:4], "little")
                    if types[record.node] in (DEPTH_NODE, IMAGE_NODE):
                        frames, table_at = (int.from_bytes(part, "little") for part in (rest[8:12], rest[28:36]))
                        nodes[record.node] = OniNode(rest[4:8], frames, table_at)
            offset = record.end
        return {types[number]: node for number, node in reversed(nodes.items()) if node.offsets}, finished

    def _read_seek_tables(self, nodes: list[OniNode]) -> bool:
        """Complete the nodes, unless a table is missing or unsound, or a property changes later on."""
        entry = np.dtype([("stamp", "<u8"), ("configuration", "<u4"), ("offset", f"<{self._offset_type}")])
        tables = []
        for node in nodes:
            record = self.at(node.seek_table_at)
            length = (node.stated_frames + 1) * entry.itemsize
            if not record or record.kind != _SEEK_TABLE or record.end - record.payload_at != length:
                return False
            table = np.frombuffer(self.payload(record), entry)[1:]
            known = len(node.offsets)
            if (
                table["offset"][:known].tolist() != node.offsets.tolist()
                or table["stamp"][:known].tolist() != node.stamps.tolist()
                or np.any(table["offset"][1:] <= table["offset"][:-1])
                or np.any(table["configuration"][known - 1 :] != table["configuration"][known - 1])
            ):
                return False
            tables.append(table)
        for node, table in zip(nodes, tables, strict=True):
            node.offsets = array("Q", table["offset"].astype(np.uint64).tobytes())
            node.stamps = array("Q", table["stamp"].astype(np.uint64).tobytes())
        return True
