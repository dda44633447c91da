"""The kiosk without its screen. It runs as three processes, so that a crash costs as little as it can.

supervisor   keeps the log, and restarts the screen
  screen     draws views, sends triggers, and restarts the worker
    worker   the camera, recognition and the game; a spare one waits beside it, already loaded
"""
