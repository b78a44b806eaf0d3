"""Measures a shell from outside, through the terminal of the command that leads to it.

No screen model is needed: each awaited prompt is a Braille character not seen before, which a
client that sends screen differences can neither split nor skip. Output is drained at once, so the
cost of drawing it is not measured. Times are seconds, and infinite past CAP.
"""
import contextlib
import fcntl
import math
import os
import pty
import random
import re
import select
import shlex
import signal
import string
import struct
import subprocess
import termios
import time

SHELL = ["bash", "--norc", "--noprofile"]
CAP = 40
KEYS = string.ascii_letters[:50].encode()  # One line's worth, all different.
ESCAPES = re.compile(
    rb"\x1b(?:\[[0-?]*[ -/]*(?:[@-~]|\Z)|[\]P_^].*?(?:\x07|\x1b\\|\Z)|[ -/]*(?:[0-~]|\Z))", re.S)
now = time.monotonic


class Failure(Exception):
    """The shell did not get far enough to be measured."""


class Shell:
    """One run of a command that ends at a prompt. Use it in a `with`."""

    def __init__(self, command, env, columns=80, rows=24):
        self.tail, self.received, self.markers = b"", 0, 0
        self.fd, terminal = pty.openpty()
        fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))
        self.started = now()
        self.process = subprocess.Popen(
            command, stdin=terminal, stdout=terminal, stderr=terminal, env=env,
            start_new_session=True, preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0))
        os.close(terminal)

    def __enter__(self):
        with contextlib.ExitStack() as cleanup:
            cleanup.push(self)
            if not self.wait(lambda: re.search(rb"[$#]\s*\Z", self.text()), CAP):
                raise Failure(f"no first prompt, after {self.text()[-200:]!r}")
            self.first_prompt = now() - self.started
            self.fresh_line()
            cleanup.pop_all()
        return self

    def __exit__(self, *_):
        with contextlib.suppress(Failure, OSError):
            self.send(b"\x15exit\r")
            self.pause(2)
        for number in (signal.SIGTERM, signal.SIGKILL):
            if self.process.poll() is None:
                os.killpg(self.process.pid, number)
                with contextlib.suppress(subprocess.TimeoutExpired):
                    self.process.wait(2)
        os.close(self.fd)

    def echoes(self, count, gap=(0.1, 0.2)):
        """From each key to its echo. The next key follows a `gap` after that."""
        latencies, generator = [], random.Random(1)
        while len(latencies) < count and math.inf not in latencies:
            key = KEYS[len(latencies) % len(KEYS)].to_bytes(1, "big")
            latencies.append(self.timed(key, lambda: key in self.text()))
            self.pause(generator.uniform(*gap))
            if key == KEYS[-1:]:
                self.fresh_line()
        return latencies

    def interrupt(self, flood="base64 /dev/urandom", seconds=3):
        """From Ctrl-C, some seconds into a flood, to the prompt."""
        command, shown = self.new_prompt()
        before = self.received
        self.send(command + b"; " + flood.encode() + b"\r")
        self.pause(seconds)
        if shown() or self.received - before < 1000:
            raise Failure("the flood was not running")
        return self.timed(b"\x03", shown)

    def cat(self, path):
        return self.run(f"cat {shlex.quote(str(path))}")

    def run(self, line):
        """From Enter to the next prompt."""
        command, shown = self.new_prompt()
        return self.timed(f"{line} && ".encode() + command + b"\r", shown)

    def resize(self, columns, rows, done):
        """From a change of the terminal's size until `done()` holds."""
        self.tail, start = b"", now()
        fcntl.ioctl(self.fd, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))
        return now() - start if self.wait(done, CAP) else math.inf

    def pause(self, seconds):
        self.wait(lambda: False, seconds)

    def fresh_line(self):
        command, shown = self.new_prompt()
        if self.timed(b"\x15" + command + b"; printf '\\033[H\\033[2J'\r", shown) == math.inf:
            raise Failure("no prompt")
        self.pause(0.5)

    def new_prompt(self):
        """A command that sets a new prompt, and a test for that prompt."""
        self.markers += 1
        marker = chr(0x2801 + self.markers % 255).encode()
        octal = "".join(f"\\{byte:o}" for byte in marker)
        return f"PS1=$(printf '{octal}> ')".encode(), lambda: marker in self.tail

    def timed(self, data, done):
        start = now()
        self.send(data)
        return now() - start if self.wait(done, CAP) else math.inf

    def send(self, data):
        self.tail = b""
        os.write(self.fd, data)

    def text(self):
        return ESCAPES.sub(b"", self.tail)

    def wait(self, done, seconds):
        """Drains output until `done()` holds; false if time runs out first."""
        deadline = now() + seconds
        while not done():
            left = deadline - now()
            if left <= 0 or not select.select([self.fd], [], [], left)[0]:
                return False
            try:
                data = os.read(self.fd, 1 << 16)
            except OSError:
                data = b""
            if not data:
                raise Failure(f"the command ended, after {self.text()[-200:]!r}")
            if b"\x1b[c" in data:  # Every terminal tells its attributes, and some clients wait for that.
                os.write(self.fd, b"\x1b[?62;22c")
            self.received += len(data)
            self.tail = self.tail[-4096:] + data
        return True
