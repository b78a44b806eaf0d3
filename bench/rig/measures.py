"""Each measure of the link benchmark: one peer, inside one `link`. Each returns its samples."""
import json
import math
import os
import pathlib
import subprocess
import sys
import tempfile
import time

from .peers import Mosh, Ssh, Transom, inside
from .probe import Failure, Shell, now
from .system import proc_numbers
from .text import text_file

CAT_BYTES, FETCH_BYTES, BULK_BYTES = 20_000_000, 8 << 20, 1_000_000_000
FETCH_CAP = 120


def in_fresh_shells(peer, trials, measure):
    samples = []
    while len(samples) < trials and math.inf not in samples:
        with Shell(peer.shell(), peer.env) as shell:
            samples.append(measure(shell))
    return samples


def start(peer, job):
    return in_fresh_shells(peer, job["trials"], lambda shell: shell.first_prompt)


def echo(peer, job):
    with Shell(peer.shell(), peer.env) as shell:
        return shell.echoes(job["keys"])


def interrupt(peer, job):
    return in_fresh_shells(peer, job["trials"], Shell.interrupt)


def cat(peer, job):
    return in_fresh_shells(peer, job["trials"], lambda shell: shell.cat(text_file(CAT_BYTES)))


def fetch(peer, job):
    """Connecting is included."""
    path = text_file(FETCH_BYTES)

    def once():
        started = now()
        data = subprocess.check_output(peer.fetch(path), env=peer.env, timeout=FETCH_CAP)
        seconds = now() - started
        if data != path.read_bytes():
            raise Failure("the fetched file differs")
        return seconds

    return [once() for _ in range(job["trials"])]


def busy(peer, job):
    """Key echo while a second connection fetches without a pause."""
    path = peer.directory / "long.txt"
    path.write_bytes(text_file(FETCH_BYTES).read_bytes() * 16)
    with Shell(peer.shell(), peer.env) as shell:
        loop = ["sh", "-c", 'while "$@"; do :; done', "sh", *peer.fetch(path)]
        transfer = subprocess.Popen(inside("PHONE") + loop, env=peer.env,
                                    stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        shell.pause(4)
        samples = shell.echoes(job["keys"] // 4)
        if transfer.poll() is not None:
            raise Failure("the fetch failed")
        return samples


def idle(peer, job):
    """IP bytes an hour, both ways, through the phone's interface."""
    def carried():
        shown = ["ip", "-n", os.environ["LINK_PHONE_NS"], "-s", "-j", "link", "show", "wan0"]
        counts = json.loads(subprocess.check_output(shown))[0]["stats64"]
        return counts["rx"]["bytes"] + counts["tx"]["bytes"]

    with Shell(peer.shell(), peer.env) as shell:
        shell.pause(5)
        before = carried()
        shell.pause(job["idle_seconds"])
        return [(carried() - before) * 3600 / job["idle_seconds"]]


def bulk(peer, job):
    """Bytes a second on loopback, and the most memory that client, relay or daemon held."""
    path, text = peer.directory / "bulk.txt", text_file(CAT_BYTES).read_bytes()
    with path.open("wb") as file:
        file.writelines([text] * (BULK_BYTES // len(text)))
    rates, peak = [], 0
    for _ in range(job["trials"]):
        started = now()
        client = subprocess.Popen(peer.fetch(path), env=peer.env, stdout=subprocess.PIPE)
        counter = subprocess.Popen(["wc", "-c"], stdin=client.stdout, stdout=subprocess.PIPE)
        while client.poll() is None:
            peak = max(peak, proc_numbers(f"/proc/{client.pid}/status").get("VmHWM", 0))
            time.sleep(0.05)
        rates.append(BULK_BYTES / (now() - started))
        if int(counter.communicate()[0]) != BULK_BYTES:
            raise Failure("the fetched file is cut short")
    servers = (peer.relay.pid, peer.desk.json("status")["pid"])
    peak = max(peak, *(proc_numbers(f"/proc/{pid}/status")["VmHWM"] for pid in servers))
    return dict(rate=rates, memory=[peak * 1024])


def main(job):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as directory:
        directory = pathlib.Path(directory)
        if job["peer"] in ("ssh", "mosh"):
            peer = dict(ssh=Ssh, mosh=Mosh)[job["peer"]](directory)
        else:
            side = "SERVER" if job["measure"] == "bulk" else "PHONE"
            peer = Transom(directory, pathlib.Path(job["binaries"]), job["peer"], side)
        samples = globals()[job["measure"]](peer, job)
    print(json.dumps(samples if isinstance(samples, dict) else dict(value=samples)))


if __name__ == "__main__":
    main(json.loads(sys.argv[1]))
