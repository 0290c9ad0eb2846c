"""Servers on 127.0.0.1: an MJPEG camera that numbers its frames, and files with faults."""

import ssl
import threading
import time
from base64 import b64encode
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote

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


class Files(ThreadingHTTPServer):
    """Serves the current folder. `fault(name, count)` says what befalls a file's nth request."""

    def __init__(self, fault=lambda name, count: "", ranges=False, lengths=True, authority=None):
        super().__init__(("127.0.0.1", 0), _FileHandler)
        self.fault, self.ranges, self.lengths = fault, ranges, lengths
        self.requests, self.password, self.closing = [], None, threading.Event()
        if authority:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            authority.issue_cert("127.0.0.1").configure_cert(context)
            self.socket = context.wrap_socket(self.socket, server_side=True)
        self.url = f"http{'s' * bool(authority)}://127.0.0.1:{self.server_port}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,)).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _FileHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, name = self.server, unquote(self.path[1:])
        server.requests.append(name)
        fault = server.fault(name, server.requests.count(name))
        expected = server.password and f"Basic {b64encode(server.password.encode()).decode()}"
        if self.headers["Authorization"] != expected:
            return self.reply(401, {"WWW-Authenticate": 'Basic realm="files"'})
        if fault.startswith("/"):
            return self.reply(302, {"Location": fault})
        if fault == "busy" or not Path(name).is_file():
            return self.reply(503 if fault else 404, {})
        server.closing.wait({"late": 4, "silent": 99}.get(fault, 0))
        data = Path(name).read_bytes()
        start = int(self.headers["Range"][6:-1]) if server.ranges else 0
        headers = {"Content-Length": len(data) - start} if server.lengths else {}
        if server.ranges:
            headers["Content-Range"] = f"bytes {start}-{len(data) - 1}/{len(data)}"
        middle = max(start, len(data) // 2)
        with suppress(OSError):
            self.reply(206 if server.ranges else 200, headers)
            self.wfile.write(data[start:middle])
            server.closing.wait({"pause": 0.5, "stall": 99}.get(fault, 0))
            self.wfile.write(b"" if fault == "drop" else data[middle:])
        return None

    def reply(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *_):
        pass
