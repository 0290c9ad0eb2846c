"""An MJPEG camera on 127.0.0.1 that draws each frame's number into it."""

import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np

from realtime_saliency.libraries.opencv import cv2

import scenes

_BITS, _CELL = 16, 20


def number_in(image):
    bits = image[-_CELL // 2, _CELL // 2 :: _CELL, 1][:_BITS] > 128
    return int(bits @ 2 ** np.arange(_BITS))


class Camera(ThreadingHTTPServer):
    def __init__(self, fps=25):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.fps, self.sent, self.mode = fps, 0, "send"
        self.address = f"127.0.0.1:{self.server_port}"
        self.url = f"http://{self.address}/video"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,)).start()
        return self

    def __exit__(self, *_):
        self.mode = "drop"
        self.shutdown()
        self.server_close()

    def next_jpeg(self):
        image = scenes.square()
        for bit in range(_BITS):
            image[-_CELL:, bit * _CELL : (bit + 1) * _CELL] = 108 + 40 * (
                (self.sent + 1) >> bit & 1
            )
        return cv2.imencode(".jpg", image)[1].tobytes()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        camera = self.server
        if camera.mode in ("drop", "refuse"):
            return self.send_error(401 if camera.mode == "refuse" else 503)
        self.send_response(200)
        self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
        self.end_headers()
        with suppress(OSError):
            while camera.mode != "drop":
                if camera.mode == "send":
                    jpeg = camera.next_jpeg()
                    head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}"
                    self.wfile.write(head.encode() + b"\r\n\r\n" + jpeg + b"\r\n")
                    camera.sent += 1
                time.sleep(1 / camera.fps)
        return None

    def log_message(self, *_):
        pass
