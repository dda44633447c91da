from fractions import Fraction

import av
import numpy as np
import pytest

from actspot.core.errors import ActspotError
from actspot.core.options import SourceOptions
from actspot.sources.opening import open_source
from actspot.sources.video import clock
from support.images import color_number, red_corner, warnings_in, write_video


@pytest.mark.parametrize(
    ("name", "codec"),
    [
        ("a.mp4", "libx264"),
        ("a.mkv", "libx264"),
        ("a.ts", "libx264"),
        ("a.h264", "libx264"),
        ("a.avi", "libx264"),
        ("a.avi", "mpeg4"),
        ("a.webm", "libvpx"),
    ],
)
def test_every_frame_in_order_and_exact_seeks(tmp_path, name, codec, caplog):
    with open_source(write_video(tmp_path / name, codec=codec)) as source:
        frames = list(source)
        assert (source.info.kind, source.count_frames()) == ("video", {"color": 24})
        assert source.info.duration == pytest.approx(2.4, abs=0.01)
        assert [color_number(frame.color) for frame in frames] == list(range(24))
        assert [frame.time for frame in frames] == pytest.approx(np.arange(24) / 10)
        for number in 23, 1, 12, 11, 7:
            found = next(source.frames(frames[number].time))
            assert (found.time, color_number(found.color)) == (frames[number].time, number)
    assert not warnings_in(caplog)


def test_rows_are_not_padded(tmp_path):
    color = next(iter(open_source(write_video(tmp_path / "a.mp4", 1, (50, 34))))).color
    assert (color.shape, color.flags.c_contiguous, red_corner(color)) == ((34, 50, 3), True, "top left")


@pytest.mark.parametrize(
    ("anticlockwise", "flip", "corner", "size"),
    [
        (90, False, "bottom left", (48, 64)),
        (180, False, "bottom right", (64, 48)),
        (-90, False, "top right", (48, 64)),
        (0, True, "top right", (64, 48)),
    ],
)
def test_video_is_shown_as_a_player_would_show_it(tmp_path, anticlockwise, flip, corner, size):
    path = write_video(tmp_path / "a.mp4", 2, prepare=lambda s: s.set_display_rotation(anticlockwise, hflip=flip))
    with open_source(path) as source:
        assert (source.info.color.width, source.info.color.height) == size
        assert [(red_corner(frame.color), frame.color.shape[1::-1]) for frame in source] == [(corner, size)] * 2


def test_wide_pixels_become_square(tmp_path):
    def widen(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(3, 2)

    assert next(iter(open_source(write_video(tmp_path / "a.mp4", 1, prepare=widen)))).color.shape == (48, 96, 3)


def test_two_streams_joined_end_to_end_change_size_and_restart_their_clock(tmp_path, caplog):
    parts = [write_video(tmp_path / "part.ts", 12, size).read_bytes() for size in ((64, 48), (128, 48))]
    (tmp_path / "a.ts").write_bytes(b"".join(parts))
    frames = list(open_source(tmp_path / "a.ts"))
    assert [frame.time for frame in frames] == pytest.approx(np.arange(24) / 10)
    assert {frame.color.shape for frame in frames} == {(48, 64, 3)}
    assert frames[-1].color[:12].max() == 0 < frames[-1].color[12:36].min(axis=0).max()  # with bars, not stretched
    assert any("size changes" in text for text in warnings_in(caplog))


def assert_steady(path, count):
    with open_source(path) as source:
        assert source.info.duration == pytest.approx(count / 10)
        assert [frame.time for frame in source] == pytest.approx(np.arange(count) / 10)
        for number in range(count - 1, 0, -7):
            found = next(source.frames(number / 10))
            assert (found.time, color_number(found.color)) == (pytest.approx(number / 10), number % 25)


@pytest.mark.parametrize(("suffix", "codec"), [("ts", "libx264"), ("ts", "mpeg2video"), ("mkv", "libx264")])
def test_joined_files_have_their_whole_duration_and_exact_seeks(tmp_path, suffix, codec, caplog):
    parts = [write_video(tmp_path / f"part.{suffix}", count, codec=codec).read_bytes() for count in (50, 30)]
    (tmp_path / "joined").write_bytes(b"".join(parts))
    assert_steady(tmp_path / "joined", 80)
    assert any("run backwards" in text for text in warnings_in(caplog))


def test_a_reset_is_noticed_in_a_file_too_large_to_read_through(tmp_path, monkeypatch):
    monkeypatch.setattr(clock, "_QUICK_TO_READ", 0)
    part = write_video(tmp_path / "part.ts", 50, options={"muxrate": "4000000"})
    (tmp_path / "joined.ts").write_bytes(part.read_bytes() * 2)
    assert_steady(tmp_path / "joined.ts", 100)
    with av.open(part) as container:
        assert not clock.may_be_reset(container, container.streams.video[0])


def test_a_clock_that_is_set_years_ahead_midway_adds_no_time(tmp_path):
    with av.open(write_video(tmp_path / "a.mkv", 50, codec="mpeg4")) as given, av.open(tmp_path / "b.mkv", "w") as file:
        stream = file.add_stream_from_template(given.streams.video[0])
        for number, packet in enumerate(packet for packet in given.demux() if packet.size):
            packet.stream, packet.dts = stream, packet.pts + 10**11 * (number >= 20)
            packet.pts = packet.dts
            file.mux(packet)
    assert_steady(tmp_path / "b.mkv", 50)


@pytest.mark.parametrize(("name", "options"), [("a.mp4", {"movflags": "faststart"}), ("a.mkv", {}), ("a.avi", {})])
def test_a_cut_video_plays_as_far_as_it_goes_with_one_notice(tmp_path, name, options, caplog):
    path = write_video(tmp_path / name, 200, codec="mpeg4", options=options)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    numbers = [color_number(frame.color) for frame in open_source(path)]
    assert len(numbers) > 60
    assert numbers == [number % 25 for number in range(len(numbers))]
    assert ["cut short" in text for text in warnings_in(caplog)] == [True]


def test_a_video_that_lost_its_index_says_so(tmp_path):
    path = write_video(tmp_path / "a.mp4")
    path.write_bytes(path.read_bytes()[:1500])
    with pytest.raises(ActspotError, match="without its index"):
        open_source(path)


def test_an_oversized_video_is_refused(tmp_path):
    with pytest.raises(ActspotError, match="limit of 8192x8192"):
        open_source(write_video(tmp_path / "a.mkv", 1, (9000, 16), "ffv1"))


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi"])
def test_tags_that_are_not_utf8_do_no_harm(tmp_path, name):
    path = write_video(tmp_path / name, prepare=lambda stream: stream.container.metadata.update(title="caf??"))
    assert b"caf??" in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(b"caf??", b"caf\xe9\xff"))
    with open_source(path) as source:
        assert len(list(source)) == 24


def test_a_browsers_webm_is_whole_unless_it_is_cut(tmp_path, caplog):
    path = write_video(tmp_path / "a.webm", codec="libvpx", options={"live": "1"})
    with open_source(path) as source:
        assert (len(list(source)), source.info.duration) == (24, pytest.approx(2.4))
    assert not warnings_in(caplog)
    path.write_bytes(path.read_bytes()[:-5])
    open_source(path).close()
    assert ["cut short" in text for text in warnings_in(caplog)] == [True]


def test_a_bare_stream_without_a_rate_gets_a_notice(tmp_path, caplog):
    path = write_video(tmp_path / "a.mjpeg", codec="mjpeg", prepare=full_range)
    open_source(path).close()
    assert ["25 is assumed" in text and "--fps" in text for text in warnings_in(caplog)] == [True]


def full_range(stream):
    stream.codec_context.pix_fmt = "yuvj420p"


@pytest.mark.parametrize(("name", "codec", "prepare"), [("a.h264", "libx264", None), ("a.mjpeg", "mjpeg", full_range)])
def test_a_bare_stream_takes_the_rate_that_is_given(tmp_path, name, codec, prepare, caplog):
    with open_source(write_video(tmp_path / name, codec=codec, prepare=prepare), SourceOptions(fps=8)) as source:
        assert [frame.time for frame in source] == pytest.approx(np.arange(24) / 8)
        assert (source.info.duration, color_number(next(source.frames(2.0)).color)) == (3.0, 16)
    assert not warnings_in(caplog)


def test_a_video_with_times_keeps_them_and_says_so(tmp_path, caplog):
    with open_source(write_video(tmp_path / "a.mp4"), SourceOptions(fps=8)) as source:
        assert source.info.color.fps == 10
    assert ["--speed" in text for text in warnings_in(caplog)] == [True]
