"""Throw-away Transom homes, and what /proc says of a process."""
import json
import os
import pathlib
import subprocess
import time

RELEASE = pathlib.Path(__file__).resolve().parents[2] / "target/release"
# Stand-ins for the programs that keep a computer awake.
INHIBITORS = RELEASE.parents[1] / "daemon/tests/inhibitors"


def environment(home):
    return dict(PATH=f"{INHIBITORS}:{os.environ['PATH']}", HOME=str(home), SHELL="/bin/sh",
                LC_ALL="C.UTF-8", HISTFILE=os.devnull, TERM="xterm-256color")


class Computer:
    """`transom` with a state of its own. `prefix` enters a network namespace."""

    def __init__(self, binaries, home, prefix=(), **env):
        home.mkdir()
        self.home, self.command = home, [*prefix, str(binaries / "transom")]
        self.env = environment(home) | dict(TRANSOM_HOME=str(home / "state"), **env)

    def run(self, *arguments):
        return subprocess.check_output([*self.command, *arguments], env=self.env, cwd=self.home,
                                       stdin=subprocess.DEVNULL, text=True).strip()

    def json(self, *arguments):
        return json.loads(self.run(*arguments, "--json"))

    def kill_sessions(self):
        for session in self.json("ls"):
            self.run("kill", session["id"])

    def stop(self):
        self.kill_sessions()
        self.run("down")


def until(done, what):
    deadline = time.monotonic() + 30
    while not done():
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting for {what}")
        time.sleep(0.05)


def proc_numbers(path):
    """The numeric fields of a file such as /proc/PID/status."""
    fields = (line.split() for line in pathlib.Path(path).read_text().splitlines())
    return {f[0].rstrip(":"): int(f[1]) for f in fields if len(f) > 1 and f[1].isdigit()}


def percentile(samples, rank):
    return sorted(samples)[(len(samples) * rank - 1) // 100]


def print_table(header, rows):
    for cells in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(cells) + " |")


def describe_machine():
    cpuinfo = pathlib.Path("/proc/cpuinfo").read_text().splitlines()
    model = next((line.split(": ")[1] for line in cpuinfo if line.startswith("model name")), "")
    return f"{os.cpu_count()} cores of {model or os.uname().machine}, load {os.getloadavg()[1]:.1f}"
