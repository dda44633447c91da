from pathlib import Path

import pytest

from actspot.cli.main import main
from actspot.core.errors import ActspotError
from actspot.kiosk.engine.config_checks import load_config
from actspot.kiosk.engine.toml_file import example_text
from support.images import color_image, jpeg_of
from support.kiosk import write_media
from support.manual import blocks


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8", source=""):
        (tmp_path / "kiosk.toml").write_bytes(text.encode(encoding))
        return load_config(tmp_path / "kiosk.toml", source)

    return load


def test_the_printed_example_passes_its_own_check(tmp_path, capsys):
    assert main(["kiosk", "--example"]) == 0
    (tmp_path / "k.toml").write_text(capsys.readouterr().out)
    assert main(["kiosk", "--check", "--config", str(tmp_path / "k.toml")]) == 0
    assert not load_config(tmp_path / "k.toml").triggers.enabled


def test_the_example_survives_any_shell_redirection():
    assert example_text().isascii()


def test_the_manuals_example_loads(load):
    assert load(blocks("kiosk.md", "toml")[0]).text_for("start", action="Winken") == "Winken und los!"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_file_reads_the_same_however_it_was_saved(load, encoding, newline):
    lines = [
        "privacy = true",
        "[game]",
        "seconds = 6",
        "[text]",
        'greet = "Grüß dich, 你好"',
        "[triggers]",
        "osc = 9000",
    ]
    config = load(newline.join(lines), encoding)
    assert (config.privacy, config.game.seconds, config.triggers.osc) == (True, 6, "9000")
    assert config.text_for("greet") == "Grüß dich, 你好"


def test_an_older_code_page_is_named_and_not_guessed(load):
    with pytest.raises(ActspotError, match=r"kiosk\.toml: line 2 is not UTF-8"):
        load('[text]\ngreet = "Grüß dich"', "cp1252")


@pytest.mark.parametrize(
    "text, told",
    [
        ("privcy = true", "privcy: there is no such key. Did you mean privacy?"),
        ('privacy = "no"', "privacy: it must be true or false"),
        ("[screen]\nprivacy = true", "screen.privacy: there is no such key. It belongs at the top"),
        ('logo = "a.png"', "logo: there is no such key. It belongs under [screen]"),
        ("[colours]", "Did you mean colors?"),
        ("game = 5", "game: it must be a [section]"),
        ('actions = ["wav"]', "actions: 'wav' is not one of the actions in use. Did you mean wave?"),
        ("actions = [[1]]", "actions: [1] is not"),
        ('actions = ["clap"]\n[game]\nactions = ["wave"]', "game.actions: 'wave'"),
        ('actions = ["clap"]\n[game]\nstarts_after = 0', "game.starts_after: it is 0"),
        ("[game]\nrounds = true", "game.rounds: it must be a whole number"),
        ("[game]\nseconds = nan", "game.seconds"),
        ("[game]\nseconds = 0", "game.seconds: it must be from 3"),
        ("[game]\nseconds = 7,5", "seconds = 7,5"),
        ('[game]\nstart_action = "dance"', "game.start_action"),
        ("[recognition]\nsensitivity = 50", "recognition.sensitivity"),
        ("[recognition]\nzone = [0.7, 0, 0.3, 1]", "recognition.zone"),
        ('[recognition]\nzone = ["a"]', "recognition.zone"),
        ('[screen]\norientation = "tall"', "screen.orientation"),
        ('mode = "free"', "mode: it must be one of game, free_play"),
        ('[media]\nwaev = "a.wav"', "media: 'waev'"),
        ("[media]\nwave = [1]", "media.wave: it must be"),
        ('[backdrops]\natract = "a.png"', "Did you mean attract?"),
        ("[sounds]\nvolume = 70", "sounds.volume: it must be from 0 to 1"),
        ("[triggers]\nstream = true", "triggers.stream: The stream has nowhere to go"),
        ('[control]\nosc = "port"', "control.osc"),
        ('[screen]\nlogo = "C:\\Users\\logo.png"', "single quotes"),
        ('model = "C:\\temp\\new.actspot"', "model: Put a path that has backslashes in single quotes"),
        ('[colors]\ntext = "#12345"', "colors.text"),
        ('[text]\nbest = "Best: {points}"', "text.best: {points} cannot be filled in. This text takes {score}"),
        ("[text]\ngreet = \u201cHi\u201d", "straight quotes"),
        ('[names]\nwaev = "x"', "names: 'waev'"),
        ('[triggers]\nosc = "port"', "triggers.osc"),
        ('[triggers]\norigins = ["example.org"]', "triggers.origins: The origin example.org lacks its scheme"),
        ('[triggers.keys]\nwave = "rihgt"', "triggers.keys.wave"),
        ('source = "gone.mkv"', "source: "),
        ('source = "kinect:0,colour=purple"', "source: kinect:0,colour=purple: color must be"),
        ('source = "webcam:front"', "source: webcam:front"),
        ('model = "kiosk.toml"', "model: "),
        pytest.param("#" * 2**21, "over 1 MB", id="huge"),
    ],
)
def test_a_mistake_is_reported_with_its_file_and_key(load, text, told):
    with pytest.raises(ActspotError, match=r"kiosk\.toml: ") as raised:
        load(text)
    assert told in str(raised.value)
    assert "\n" not in str(raised.value)


def test_paths_are_relative_to_the_file_and_the_command_line_source_wins(load, tmp_path):
    (tmp_path / "logo.png").touch()
    config = load('source = "gone.mkv"\n[screen]\nlogo = "logo.png"', source="webcam:3")
    assert (config.source, config.screen.logo) == ("webcam:3", tmp_path / "logo.png")


@pytest.mark.parametrize("text", ["source = rtsp://me:secret@127.0.0.1/a", 'source = ["rtsp://me:secret@127.0.0.1/a"]'])
def test_a_mistake_does_not_show_a_cameras_password(load, text):
    with pytest.raises(ActspotError, match="source") as raised:
        load(text)
    assert "secret" not in str(raised.value)


def test_names_are_filled_in_as_plain_text(load):
    config = load('[names]\nwave = "{score} \\\\1 <b>"')
    assert config.text_for("start", action=config.title("wave")) == "{score} \\1 <b> to play"


@pytest.mark.parametrize(
    "text, told",
    [
        ('[colors]\nbackground = "#fff"', "colors.text: #ffffff cannot be read on #fff"),
        ('actions = ["clap"]\n[game]\nstart_action = "wave"', "game.start_action: 'wave' is not one of the actions"),
        ('[screen]\nlogo = "missing.png"', "screen.logo: There is no file"),
        ('[screen]\nlogo = "kiosk.toml"', "screen.logo: "),
        ('[backdrops]\nround = "tone.wav"', "holds no picture"),
        ('[sounds]\nhit = "dot.png"', "holds no sound"),
        ('[media]\nwave = ["dot.png", "gone.wav"]', "media.wave: There is no file"),
        ('[media]\nwave = "cut.png"', "media.wave: "),
        ('[media]\nwave = ["dot.png", "tone.wav", "clip.mp4"]\n[backdrops]\ndefault = "clip.mp4"', ""),
    ],
)
def test_check_finds_what_the_kiosk_can_run_with(load, tmp_path, capsys, qapp, text, told):
    write_media(tmp_path)
    load(text)
    assert main(["kiosk", "--check", "--config", str(tmp_path / "kiosk.toml")]) == bool(told)
    assert told in capsys.readouterr().err


def test_the_first_releases_file_still_works():
    config = load_config(Path(__file__).with_name("kiosk_0.1.0.toml"))
    assert (config.game.rounds, config.game.start_action, config.problems) == (5, "wave", ())


def test_a_looped_folder_of_pictures_is_found_beside_the_file_with_its_rate(tmp_path):
    (tmp_path / "take").mkdir()
    for number in range(5):
        (tmp_path / "take" / f"{number}.jpg").write_bytes(jpeg_of(color_image(number)))
    (tmp_path / "kiosk.toml").write_text('source = "loop:take"\nfps = 24')
    config = load_config(tmp_path / "kiosk.toml")
    assert (config.source, config.source_options.fps, config.source_options.fov) == (str(tmp_path / "take"), 24, None)
