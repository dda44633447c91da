"""The baseline for colour: MediaPipe on 15 frames a second of a video, as actspot runs it,
and with the weights as Google published them.

python benchmarks/bare_mediapipe.py WEIGHTS.task VIDEO PEOPLE [SECONDS]

It prints how many people it found in the mean frame. With SECONDS, it takes the frames at a camera's pace for so long,
and prints the share of a core that this uses.
"""

import sys
import time

import cv2
import mediapipe
from mediapipe.tasks.python import BaseOptions, vision

FPS, STEP = 30, 2  # every second frame


def main(weights, path, people, seconds=None):
    options = vision.PoseLandmarkerOptions(BaseOptions(weights), vision.RunningMode.VIDEO, num_poses=int(people))
    video, count, found = cv2.VideoCapture(path), 0, 0
    with vision.PoseLandmarker.create_from_options(options) as landmarker:
        began, used = time.monotonic(), time.process_time()
        while (frame := video.read()[1]) is not None:
            count += STEP
            video.grab()  # the next frame is decoded, but neither converted nor measured
            image = mediapipe.Image(mediapipe.ImageFormat.SRGB, cv2.cvtColor(frame, cv2.COLOR_BGR2RGB))
            found += len(landmarker.detect_for_video(image, count * 1000 // FPS).pose_landmarks)
            if seconds:
                time.sleep(max(began + count / FPS - time.monotonic(), 0))
                if count >= int(seconds) * FPS:
                    print((time.process_time() - used) / int(seconds))
                    return
    print(found * STEP / count)


if __name__ == "__main__":
    main(*sys.argv[1:])
