"""Real `xuanpin serve` and `xuanpin worker` processes on loopback, in the test's own home and database."""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

from postgres import free_port

KEY = "a-key-for-the-tests-only-0123456789"


def until(probe, seconds=120):
    """The probe's first true answer."""
    deadline = time.monotonic() + seconds
    while not (found := probe()):
        assert time.monotonic() < deadline, f"not within {seconds} s"
        time.sleep(0.05)
    return found


class Worker:
    """Started and killed by `with`. Settings are given by name, as in `Worker(threads=1)`."""

    arguments = ("worker",)

    def __init__(self, **settings):
        quick = {"heartbeat_seconds": 0.3, "takeover_seconds": 4, "log_format": "json"}
        self.variables = {f"XUANPIN_{name.upper()}": str(value) for name, value in (quick | settings).items()}
        self._folder = TemporaryDirectory()
        self.log_path = Path(self._folder.name, "process.log")
        self.process, self._starts = None, 0

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.kill()
            raise
        return self

    def __exit__(self, *_):
        self.kill()
        print(self.log)  # pytest shows it if the test failed.

    @property
    def log(self):
        """Both streams, of every start."""
        return self.log_path.read_text(encoding="utf-8", errors="replace")

    def start(self):
        self._starts += 1
        with self.log_path.open("ab") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "xuanpin", *self.arguments],
                env=os.environ | self.variables,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        until(lambda: self.process.poll() is not None or self.is_up())
        assert self.process.poll() is None, self.log

    def is_up(self):
        return self.log.count("Ctrl-C") == self._starts

    def kill(self):
        """With no chance to clean up."""
        if self.process:
            self.process.kill()
            self.process.wait()

    def stop(self):
        """By SIGTERM. Gives the exit status."""
        self.process.terminate()
        return self.process.wait(120)


class Server(Worker):
    def __init__(self, **settings):
        super().__init__(**{"api_key": KEY} | settings)
        self.key, self.port = self.variables["XUANPIN_API_KEY"], free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.arguments = ("serve", "--port", str(self.port))

    def call(self, method, path, **options):
        headers = {"Authorization": f"Bearer {self.key}"} | options.pop("headers", {})
        return httpx.request(method, self.url + path, headers=headers, timeout=120, trust_env=False, **options)

    def is_up(self):
        try:
            return self.call("GET", "/healthz").is_success
        except httpx.TransportError:
            return False
