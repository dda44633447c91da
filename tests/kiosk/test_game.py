from dataclasses import replace
from itertools import groupby, islice

import numpy as np
import pytest

from actspot.core.options import PipelineOptions
from actspot.core.records import Box, Frame, FrameResult
from actspot.kiosk.engine.counts import DailyCounts
from actspot.kiosk.engine.presenter import KioskPresenter
from actspot.kiosk.engine.view import ControlState
from actspot.kiosk.engine.visitors import ALONE, TOGETHER, SimulatedVisitors
from actspot.kiosk.engine.worker import _for_triggers
from actspot.model.file import load_model
from actspot.pipeline.loop import Pipeline
from actspot.sources.base import SourceInfo, StreamInfo
from actspot.triggers.sequencer import MessageSequencer
from support.kiosk import Room, body, config_of, config_with, defaults
from support.stand_ins import person


def phases(history):
    return [phase for phase, _ in groupby(view.phase for view in history)]


@pytest.mark.parametrize("party", [ALONE, TOGETHER])
def test_simulated_visitors_play_a_whole_game_through_the_real_pipeline(party):
    asked = ("jumping_jack", "squat", "boxing")
    config, counts, history = config_with(rounds=3, actions=asked), DailyCounts(None), []
    visitors = SimulatedVisitors(config.actions, [party], pause=5)
    with Pipeline(visitors.info, load_model(), config.recognition) as pipeline:
        show = KioskPresenter(config, visitors.info, counts)
        for view in map(show.update, pipeline.run(visitors)):
            visitors.watch(view)
            history.append(view)
            if view.time > 120 or (view.phase == "attract" and view.best):
                break
    seen = phases(history)
    assert seen[:3] == ["attract", "greet", "mirror"]
    assert seen[seen.index("ready") :][:8] == ["ready", *["round", "verdict"] * 3, "result"]
    assert seen[-1] == "attract"
    assert {view.action for view in history if view.phase == "round"} == set(asked)
    result = next(view for view in history if view.phase == "result")
    assert len(result.players) == len(party)
    assert all(300 < player.score < 600 for player in result.players)
    assert result.new_best and counts.best == max(player.score for player in result.players)
    assert all(0.02 < (each.depth > 0).mean() < 0.2 for each in result.bodies)


def test_someone_who_left_while_the_camera_was_unplugged_does_not_enter_again():
    config = defaults()
    visitors, heard = SimulatedVisitors(config.actions, [ALONE], pause=0.5), []
    frames = list(islice(visitors.frames(), 45))
    emptied = [replace(frames[0], time=60 + tick / 15) for tick in range(30)]
    with Pipeline(visitors.info, load_model(), config.recognition) as pipeline:
        for run in (frames, emptied):
            visitors.frames = run.copy
            sequencer = MessageSequencer()
            results = [sequencer.push(_for_triggers(result)) for result in pipeline.run(visitors)]
            heard.append([each.kind for result in results for each in result.messages if not each.event])
    assert heard == [["entered", "left"], []]


def test_only_the_action_asked_for_scores_once_and_sooner_scores_more():
    room = Room()
    view = room.start_game(body(1, 0.7), body(2, 0.3))
    assert [player.person for player in view.players] == [1, 2]  # the screen is a mirror
    room.do(1, "sit_down")
    room.do(2, view.action)
    room.do(2, view.action)
    assert room.wait(3.6).phase == "round"
    verdict = room.do(1, view.action)
    assert verdict.phase == "verdict"
    assert [player.score for player in verdict.players] == [150, 198]


def test_an_onlooker_neither_scores_nor_inherits_a_seat():
    room = Room()
    view = room.start_game(body(1))
    room.bodies.append(body(2, 0.55))
    assert room.do(2, view.action).players[0].score == 0
    room.bodies = room.bodies[1:]
    room.wait(3)
    assert phases(room.history)[-3:] == ["round", "attract", "greet"]


def test_a_player_who_is_hidden_and_renumbered_keeps_their_score():
    room = Room()
    score = room.do(1, room.start_game(body(1)).action).players[0].score
    room.bodies = []
    room.wait(1.5)
    room.bodies = [body(7, 0.53)]
    assert room.do(7, room.until("round").action).players[0].score > score > 0


def test_leaving_resets_the_game_and_sets_no_best():
    room = Room()
    room.do(1, room.start_game(body(1)).action)
    room.bodies = []
    view = room.wait(3)
    assert (view.phase, view.players, view.best) == ("attract", (), 0)
    assert room.start_game(body(2)).players[0].score == 0


def test_a_friend_may_join_during_the_countdown_and_play_on_alone():
    room = Room(config_with(rounds=1))
    room.bodies = [body(1, 0.6)]
    room.until("ready")
    room.bodies.append(body(2, 0.4))
    action = room.until("round").action
    room.bodies = room.bodies[1:]
    room.wait(3)
    assert room.do(2, action).phase == "verdict"
    assert [player.score > 0 for player in room.until("result").players] == [False, True]


@pytest.mark.parametrize("joints_seen, legs_asked", [(13, True), (9, False)])
def test_legs_are_asked_for_only_if_every_player_shows_them(joints_seen, legs_asked):
    room = Room(config_with(rounds=26, seconds=3))
    room.start_game(body(1, 0.6), body(2, 0.4, joints_seen))
    room.until("result")
    asked = {view.action for view in room.history if view.phase == "round"}
    assert any(defaults().actions[name].needs_legs for name in asked) == legs_asked
    assert "sit_down" not in asked


@pytest.mark.parametrize("rules", [{"actions": ("squat",)}, {"rounds": 0}])
def test_no_game_is_offered_when_nothing_can_be_asked(rules):
    room = Room(config_with(**rules))
    room.bodies = [body(joints_seen=9)]
    room.wait(30)
    view = room.do(1, "wave")
    assert (view.phase, view.action) == ("mirror", None)


def test_someone_who_only_stands_there_is_offered_one_game():
    room = Room(config_with(rounds=1))
    room.bodies = [body()]
    room.wait(200)
    assert phases(room.history) == ["attract", "greet", "mirror", "ready", "round", "verdict", "result", "mirror"]
    assert not any(view.new_best for view in room.history)


@pytest.mark.parametrize(
    "where, step",
    [
        ({"position": 0.1}, "step_left"),
        ({"position": 0.9}, "step_right"),
        ({"distance": 0.6}, "step_back"),
        ({"distance": 5.0}, "step_closer"),
    ],
)
def test_people_are_guided_to_a_good_spot(where, step):
    room = Room()
    room.bodies = [body(**where)]
    assert room.until("guide").step == step
    room.bodies = [body()]
    assert room.wait(0.6).phase == "mirror"


def test_someone_who_cannot_reach_the_spot_may_still_play():
    room = Room()
    assert room.start_game(body(position=0.1)).players


def test_people_outside_the_zone_wake_nothing_and_its_middle_is_the_good_spot():
    room = Room(replace(defaults(), recognition=PipelineOptions(zone=Box(0, 0, 0.3, 1))))
    room.bodies = [body(attended=False)]
    assert room.wait(5).phase == "attract"
    room.bodies = [body(2, 0.15)]
    view = room.wait(5)
    assert view.phase == "mirror" and np.isclose(view.centre, 0.15)


@pytest.mark.parametrize("turn, phase", [(0, "mirror"), (90, "mirror"), (180, "attract")])
def test_nobody_is_invited_while_their_back_is_turned(turn, phase):
    room = Room()
    room.bodies = [body()]  # a first pose is often back to front
    room.tick()
    room.bodies = [body(turn=turn)]
    assert room.wait(5).phase == phase
    assert ("greet" in phases(room.history)) == (phase == "mirror")


def test_a_player_who_turns_round_stays_in_the_game():
    room = Room()
    room.start_game(body())
    room.bodies = [body(turn=180)]
    assert room.wait(5).phase == "round"


def test_free_play_has_no_game_and_no_guidance():
    room = Room(config_of('mode = "free_play"'))
    room.bodies = [body(position=0.05)]
    room.wait(30)
    assert room.do(1, "wave").events[0].action == "wave"
    assert phases(room.history) == ["attract", "greet", "mirror"]


def test_a_pause_stops_the_clock_and_a_reset_ends_the_game():
    room = Room()
    asked = room.start_game(body())
    room.control = ControlState(paused=True)
    room.do(1, asked.action)
    assert room.wait(60).phase == "paused"
    room.control = ControlState()
    view = room.tick()
    assert (view.phase, view.players[0].score) == ("round", 0) and view.remaining > asked.remaining - 0.2
    room.control = ControlState(resets=1)
    assert (room.tick().phase, room.view.players, room.view.round) == ("attract", (), 0)
    assert room.wait(3).phase == "mirror"


@pytest.mark.parametrize(
    "text, shown",
    [("", False), ('screen.people = "picture"', True), ('privacy = true\nscreen.people = "picture"', False)],
)
def test_the_cameras_picture_reaches_the_screen_only_when_it_is_asked_for(text, shown):
    info = SourceInfo("webcam", "webcam", True, None, None, StreamInfo(64, 48, 10))
    show = KioskPresenter(config_of(text), info, DailyCounts(None))
    frames = [Frame(tick / 10, load_color=lambda: np.zeros((48, 64, 3), np.uint8)) for tick in range(9)]
    view = [show.update(FrameResult(frame, (person(),), (), True)) for frame in frames][-1]
    assert view.phase == "greet" and (view.image is not None) == shown
