"""What receivers get while the user changes everything around them."""

import random
import threading
import time
from dataclasses import replace

import pytest

from actspot.desktop.presenters.background_tasks import BackgroundTasks
from actspot.triggers.dispatch import TriggerSettings
from actspot.triggers.osc import OscSender
from support.events import check_promises


@pytest.fixture
def sent(user, monkeypatch):
    """All that OSC is given to send, which is switched on."""
    messages = []
    monkeypatch.setattr(OscSender, "deliver", lambda _, message: messages.append(message))
    user.workspace.triggers.configure(TriggerSettings(osc="9000"))
    user.until(lambda: not user.workspace.tasks.busy)
    return messages


def kinds(messages):
    return [message.kind for message in messages]


@pytest.mark.parametrize("seed", range(3))
def test_triggers_pair_and_ids_never_repeat_across_changes_of_model_triggers_and_source(user, rig, clip, sent, seed):
    workspace, chance = user.workspace, random.Random(seed)
    rig.device.present, rig.device.pace = True, 10

    def play():
        user.open(clip).player.set_speed(4)
        workspace.file.player.play(True)

    changes = [
        lambda: workspace.use_model(replace(workspace.model)),
        lambda: workspace.triggers.configure(TriggerSettings(osc=str(chance.randrange(9001, 9999)))),
        lambda: workspace.file and workspace.file.player.seek(chance.uniform(0, 4)),
        lambda: user.window.dialog_actions.open("webcam:0"),
        play,
    ]
    for change in [changes[3], *chance.sample(changes * 2, 10)]:
        change()
        until = time.monotonic() + chance.uniform(0.1, 0.4)
        user.until(lambda until=until: user.scene.people and time.monotonic() > until)
    user.quit()
    check_promises(sent)
    assert kinds(sent).count("entered") > 6 and "detected" in kinds(sent)


def test_a_change_of_model_gives_people_new_ids_on_screen_too(user, camera):
    user.workspace.use_model(replace(user.workspace.model))
    user.until(lambda: [person.id for person in user.scene.people] == [3, 4])
    assert user.workspace.camera.event_store.people == [1, 2, 3, 4]


def test_no_trigger_fires_during_a_teaching_take(user, sent, camera):
    session, results = user.workspace.camera, []
    user.until(lambda: sent)
    session.listener = results.append
    user.until(lambda: kinds(sent).count("left") == 2)
    before, camera.pace = len(sent), 10
    user.until(lambda: len(session.event_store.events) == 3)
    assert len(sent) == before
    session.listener = None
    user.until(lambda: kinds(sent).count("entered") == 4)
    user.quit()
    check_promises(sent)


def test_quitting_keeps_its_deadline_when_a_queued_task_hangs():
    tasks, release = BackgroundTasks(lambda: None, print), threading.Event()
    before = set(threading.enumerate())
    tasks.enqueue(lambda: release.wait(60))
    tasks.finish(0.05)
    assert tasks.busy
    release.set()
    for thread in set(threading.enumerate()) - before:
        thread.join()
