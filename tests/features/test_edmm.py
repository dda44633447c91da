import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.lib.stride_tricks import sliding_window_view

import actspot
from actspot.core.errors import ActspotError
from actspot.features.edmm import SlidingEdmm


@st.composite
def clips(draw):
    """Pixels change with a chance near the rule's threshold, by up to the whole range, in a band that moves."""
    shape = draw(st.tuples(st.integers(1, 9), st.integers(1, 24), st.integers(1, 200)))
    rng = np.random.default_rng(draw(st.integers(0, 2**32 - 1)))
    frames = rng.integers(0, draw(st.sampled_from([4, 40, 2**16])), shape).astype(np.uint16)
    unchanged = rng.random(shape) < draw(st.sampled_from([0, 0.3, 0.4, 0.9]))
    unchanged |= np.abs(np.arange(shape[2]) - rng.integers(0, shape[2], (shape[0], 1, 1))) > draw(st.integers(3, 200))
    for index in range(1, len(frames)):
        frames[index][unchanged[index]] = frames[index - 1][unchanged[index]]
    return frames


def paper_edmm(frames, noise=0, dropouts=False, size=7):
    change = np.abs(np.diff(frames.astype(np.int64), axis=0))
    marked = change > noise
    if dropouts:
        marked &= (frames[1:] > 0) & (frames[:-1] > 0)
    padded = np.pad(marked, ((0, 0), (size // 2,) * 2, (size // 2,) * 2))
    share = sliding_window_view(padded, (size, size), axis=(1, 2)).sum((-1, -2)) / size**2
    return (change * (marked & (share > 0.6))).sum(0)


@given(clips())
def test_edmm_is_the_papers(frames):
    assert np.array_equal(actspot.edmm(frames), paper_edmm(frames))


@pytest.mark.parametrize("length", [128, 129, 130, 260])
def test_a_long_clip_that_fills_whole_runs_is_summed_to_its_end(length):
    frames = np.random.default_rng(length).integers(0, 2**16, (length, 9, 64)).astype(np.uint16)
    assert np.array_equal(actspot.edmm(frames), paper_edmm(frames))


def test_the_callers_buffer_may_be_reused():
    frames = np.random.default_rng(0).integers(0, 9, (3, 9, 64)).astype(np.uint16)
    sliding, buffer = SlidingEdmm((9, 64), [2]), np.empty((9, 64), np.uint16)
    for buffer[:] in frames:
        (total,) = sliding.push(buffer)
    assert np.array_equal(total, paper_edmm(frames))


@given(clips())
def test_dmm_is_the_sum_of_differences(frames):
    assert np.array_equal(actspot.dmm(frames), np.abs(np.diff(frames.astype(np.int64), axis=0)).sum(0))


@given(
    clips(), st.lists(st.integers(1, 6), min_size=1, max_size=3), st.integers(0, 9), st.booleans(), st.integers(1, 3)
)
def test_sliding_equals_recomputing_each_window(frames, lengths, noise, dropouts, radius):
    sliding = SlidingEdmm(frames.shape[1:], lengths, noise=noise, dropouts=dropouts, radius=radius)
    for last, frame in enumerate(frames):
        for total, length in zip(sliding.push(frame), lengths, strict=True):
            window = frames[max(last - length, 0) : last + 1]
            assert np.array_equal(total, paper_edmm(window, noise, dropouts, 2 * radius + 1))


def test_views_in_a_stack_do_not_touch_each_other():
    frames = np.random.default_rng(0).integers(0, 3, (4, 3, 12, 12)).astype(np.uint16)
    sliding = SlidingEdmm(frames.shape[1:], [3])
    (total,) = [sliding.push(frame) for frame in frames][-1]
    assert np.array_equal(total, [paper_edmm(frames[:, view]) for view in range(3)])


def test_a_noisy_wall_is_motion_to_the_paper_but_not_with_a_noise_level():
    wall = np.random.default_rng(0).normal(3000, 3, (10, 40, 40)).astype(np.uint16)
    assert (actspot.edmm(wall) > 0).mean() > 0.8
    assert not actspot.edmm(wall, noise=12).any()


@pytest.mark.parametrize("frames", [np.zeros((4, 4), np.uint16), np.zeros((2, 4, 4))])
def test_other_arrays_are_refused(frames):
    with pytest.raises(ActspotError, match="uint16"):
        actspot.edmm(frames)


def test_a_frame_of_another_size_is_refused():
    with pytest.raises(ActspotError, match="shaped"):
        SlidingEdmm((4, 4), [2]).push(np.zeros((4, 5), np.uint16))


@pytest.mark.parametrize("noise", [-1, 2**16])
def test_an_impossible_noise_level_is_refused(noise):
    with pytest.raises(ActspotError, match="noise"):
        actspot.edmm(np.zeros((2, 4, 4), np.uint16), noise=noise)
