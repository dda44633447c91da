import struct

import numba
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from actspot.core import simd
from actspot.core.errors import ActspotError
from actspot.core.intrinsics import Intrinsics
from actspot.sources.oni import codecs, records
from actspot.sources.opening import open_source
from support.images import color_image, color_number, depth_image, depth_number, jpeg_of, red_corner, warnings_in
from support.oni_files import DEPTH, FOV, IMAGE, OniFile, pack_8z, pack_16z, pack_16zt


def depth_file(count, codec=b"16zT", old=False, stamps=None, **properties):
    file = OniFile(old).add_node(DEPTH, codec, **properties)
    for number, stamp in enumerate(stamps or range(0, count * 33333, 33333)):
        file.add_frame(DEPTH, stamp, depth_image(number))
    return file


def read(path, start=0):
    with open_source(path) as source:
        return list(source.frames(start))


@pytest.mark.parametrize("old", [False, True])
@pytest.mark.parametrize("codec", [b"NONE", b"16zP", b"16zT"])
def test_depth_in_every_codec_and_version(tmp_path, codec, old, caplog):
    frames = read(depth_file(3, codec, old).save(tmp_path / "a.oni"))
    np.testing.assert_array_equal([frame.depth for frame in frames], [depth_image(n) for n in range(3)])
    assert [frame.time for frame in frames] == [0, 0.033333, 0.066666]
    assert frames[0].intrinsics == Intrinsics.from_fov(32, 24, *FOV)
    assert not warnings_in(caplog)


@pytest.mark.parametrize(
    ("codec", "pixel_format", "image", "expected"),
    [
        (b"NONE", 200, color_image(3), color_image(3)),
        (b"Im8z", 200, color_image(3), color_image(3)),
        (b"JPEG", 200, jpeg_of(np.full((24, 32, 3), (200, 100, 50), np.uint8)), (200, 100, 50)),
        (b"NONE", 201, bytes([128, 222, 128, 222]) * (16 * 24), 240),
        (b"NONE", 205, bytes([222, 128, 222, 128]) * (16 * 24), 240),
        (b"NONE", 202, bytes([77]) * (32 * 24), 77),
    ],
    ids=["rgb", "Im8z", "jpeg", "uyvy", "yuyv", "grey"],
)
def test_colour_in_every_codec_and_pixel_format(tmp_path, codec, pixel_format, image, expected):
    file = OniFile().add_node(IMAGE, codec, oniPixelFormat=pixel_format).add_frame(IMAGE, 0, image)
    (frame,) = read(file.save(tmp_path / "a.oni"))
    assert frame.color.shape == (24, 32, 3)
    assert np.abs(frame.color.astype(int) - expected).max() <= 3


def test_a_mirrored_recording_is_flipped_back(tmp_path):
    file = OniFile().add_node(DEPTH, b"16zT", xnMirror=1).add_node(IMAGE, b"JPEG", xnMirror=1)
    file.add_frame(DEPTH, 0, depth_image(0)[:, ::-1]).add_frame(IMAGE, 0, jpeg_of(color_image(0)[:, ::-1].copy()))
    (frame,) = read(file.save(tmp_path / "a.oni"))
    np.testing.assert_array_equal(frame.depth, depth_image(0))
    assert (red_corner(frame.color), frame.jpeg) == ("top left", None)


def test_a_crop_keeps_the_lens_of_the_whole_picture(tmp_path):
    file = depth_file(1, size=(64, 48), xnCropping=struct.pack("<I4H", 1, 10, 4, 32, 24))
    (frame,) = read(file.save(tmp_path / "a.oni"))
    assert frame.depth.shape == (24, 32)
    assert (frame.intrinsics.fx, frame.intrinsics.cx, frame.intrinsics.cy) == (
        Intrinsics.from_fov(64, 48, *FOV).fx,
        22,
        20,
    )


def test_the_lens_of_old_files_and_of_files_with_none(tmp_path):
    old = depth_file(1, xnFOV=None, xnRealWorldTranslationData=struct.pack("<3d", 120, 0.1, 40))
    assert read(old.save(tmp_path / "a.oni"))[0].intrinsics.fx == pytest.approx(30)
    assert read(depth_file(1, xnFOV=bytes(16)).save(tmp_path / "b.oni"))[0].intrinsics.fx == pytest.approx(
        28.8, abs=0.1
    )


def test_tenths_of_a_millimetre_become_millimetres(tmp_path):
    (frame,) = read(depth_file(1, oniPixelFormat=101).save(tmp_path / "a.oni"))
    assert np.abs(frame.depth - depth_image(0) / 10).max() <= 0.5


def test_an_openni2_stream_that_starts_late_is_placed_by_its_order_in_the_file(tmp_path):
    file = OniFile().add_node(DEPTH, b"NONE", oniPixelFormat=100).add_node(IMAGE, b"NONE", oniPixelFormat=200)
    for number in range(8):
        file.add_frame(DEPTH, number * 33333, depth_image(number))
        if number >= 3:
            file.add_frame(IMAGE, (number - 3) * 33333, color_image(number))
    frames = read(file.save(tmp_path / "a.oni"))
    assert [frame.load_color and color_number(frame.color) for frame in frames] == [None] * 3 + [3, 4, 5, 6, 7]


def test_opening_reads_the_seek_table_and_not_every_record(tmp_path, monkeypatch):
    path = depth_file(600, b"NONE").save(tmp_path / "a.oni")
    visits, at = [], records.OniRecords.at
    monkeypatch.setattr(records.OniRecords, "at", lambda *arguments: visits.append(1) or at(*arguments))
    with open_source(path) as source:
        assert (source.info.depth.frames, source.info.duration) == (600, pytest.approx(20, abs=0.001))
        assert [depth_number(frame.depth) for frame in source.frames(19.9)] == [598, 599]
    assert len(visits) < 100


def test_a_change_of_size_in_mid_stream_is_scaled_with_its_lens(tmp_path, caplog):
    file = depth_file(40, b"NONE")
    file.set_size(DEPTH, (64, 48))
    file.add_frame(DEPTH, 40 * 33333, depth_image(40).repeat(2, 0).repeat(2, 1))
    before, after = read(file.save(tmp_path / "a.oni"), start=1.29)
    np.testing.assert_array_equal(after.depth, depth_image(40))
    assert (after.intrinsics.width, after.intrinsics.fx) == (32, pytest.approx(before.intrinsics.fx))
    assert ["size changes" in text for text in warnings_in(caplog)] == [True]


def test_a_file_cut_anywhere_gives_every_whole_frame(tmp_path):
    file = depth_file(3)
    starts = [int.from_bytes(entry[12:], "little") for entry in file.tables[DEPTH]]
    ends = [*starts[1:], len(file.data)]
    for length in [*range(1, len(file.data), 37), *ends]:
        (tmp_path / "cut.oni").write_bytes(file.data[:length])
        if whole := sum(end <= length for end in ends):
            assert [depth_number(frame.depth) for frame in read(tmp_path / "cut.oni")] == list(range(whole))
        else:
            with pytest.raises(ActspotError):
                open_source(tmp_path / "cut.oni")


@pytest.mark.parametrize(
    ("file", "message"),
    [
        (lambda: depth_file(1, size=(60000, 60000)), "limit of 2048x2048"),
        (lambda: depth_file(1, size=(0, 0)), "states no size"),
        (lambda: depth_file(1, oniPixelFormat=102), "raw disparity"),
        (lambda: OniFile().add_node(DEPTH, b"what").add_frame(DEPTH, 0, b"x"), "unknown codec"),
        (lambda: OniFile().add_node(DEPTH, b"16zT"), "no depth or colour frames"),
    ],
)
def test_files_that_cannot_be_played_name_the_cause(tmp_path, file, message):
    with pytest.raises(ActspotError, match=message):
        open_source(file().save(tmp_path / "a.oni"))


@settings(max_examples=150)
@given(st.lists(st.integers(0, 2**64 - 1) | st.integers(0, 10**6), min_size=1, max_size=12))
def test_times_never_decrease_whatever_the_stamps(tmp_path, stamps):
    times = [frame.time for frame in read(depth_file(0, b"NONE", stamps=stamps).save(tmp_path / "a.oni"))]
    assert (len(times), times[0], times) == (len(stamps), 0, sorted(times))


def test_damage_anywhere_gives_frames_or_a_message(tmp_path):
    file = OniFile().add_node(DEPTH, b"16zT", (8, 6)).add_node(IMAGE, b"Im8z", (8, 6))
    for n in range(33):
        file.add_frame(DEPTH, n * 33333, depth_image(n, 8, 6)).add_frame(IMAGE, n * 33333, color_image(1, 8, 6))
    whole, rng, played = file.save(tmp_path / "a.oni").read_bytes(), np.random.default_rng(0), 0
    for _ in range(400):
        data = np.frombuffer(whole, np.uint8).copy()
        for place in rng.integers(4, rng.choice([1200, len(data)]), rng.integers(1, 6)):
            data[place : place + rng.choice([1, 8])] = rng.choice([0, 255, rng.integers(256)])
        (tmp_path / "a.oni").write_bytes(data)
        try:
            source = open_source(tmp_path / "a.oni")
        except ActspotError:
            continue
        frames = list(source)
        assert [frame.time for frame in frames] == sorted(frame.time for frame in frames)
        for frame in frames[::4]:
            assert frame.depth is None or frame.depth.shape == (frame.intrinsics.height, frame.intrinsics.width)
            assert frame.color is None or frame.color.shape == (source.info.color.height, source.info.color.width, 3)
        played += 1
    assert played > 200


steps = st.lists(st.sampled_from([0, 0, 0, 0]) | st.integers(-7, 7) | st.integers(-9000, 9000), min_size=1, max_size=99)


@given(steps)
def test_the_codecs_undo_their_encoders(changes):
    values = (np.cumsum(changes) % 32768).astype(np.uint16)
    np.testing.assert_array_equal(codecs.decode_16z(pack_16z(values), len(values), False), values)
    np.testing.assert_array_equal(codecs.decode_16z(pack_16zt(values), len(values), True), values)
    np.testing.assert_array_equal(codecs.decode_8z(pack_8z(values % 256), len(values)), values % 256)


def test_the_codecs_stay_within_their_arrays_on_any_bytes(monkeypatch):
    """The kernels are compiled again here, with every index checked."""
    store = simd.store

    @numba.njit
    def checked_store(array, index, values):
        if not 0 <= index <= len(array) - simd.WIDTH:
            raise IndexError
        store(array, index, values)

    monkeypatch.setattr(simd, "store", checked_store)
    for name in "_byte", "_unpack_16z", "_unpack_8z":
        monkeypatch.setattr(codecs, name, numba.njit(boundscheck=True)(getattr(codecs, name).py_func))
    for length in range(600):  # nothing but the longest runs
        assert codecs.decode_16z(b"\xfe" * length, 2, False) is None
        assert codecs.decode_8z(b"\xef" * length, 2) is None
    rng, decoded = np.random.default_rng(0), 0
    alphabet = [*range(256), *[0, 0x0F, 0xEF, 0xFE, 0xFF] * 40]
    for _ in range(3000):
        payload, size = bytes(rng.choice(alphabet, rng.integers(12)).tolist()), int(rng.integers(1, 12))
        results = [codecs.decode_16z(payload, size, table) for table in (False, True)]
        for result in [*results, codecs.decode_8z(payload, size)]:
            assert result is None or len(result) == size
            decoded += result is not None
    assert decoded > 100
