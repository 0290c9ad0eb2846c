"""Whether the window keeps up with the demo at 60 frames a second: window.py

Needs a display.
"""

import realtime_saliency as rs

if __name__ == "__main__":
    rs.live("demo", seconds=0.2)  # warms up
    for size in [(426, 240), (1280, 720), (1920, 1080), (1080, 1920), (3840, 2160)]:
        watched = rs.live("demo", size=size, fps=60, seconds=3)
        print(f"{size[0]}x{size[1]}: {watched.fps:.1f} fps, {watched.dropped} dropped")
