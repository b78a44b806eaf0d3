"""Measures ssh and mosh for a benchmark in Chromium, on the `link` that the browser uses.

One sshd serves them all. Each line of input is a job as for `measures`, and is answered by a line
with its samples for each of the job's `peers`, which are measured at the same time. The arguments
are a new directory, and the text of the login profile.
"""
import concurrent.futures
import json
import math
import pathlib
import sys
import types

from . import measures
from .peers import Mosh, Ssh, inside


def main(directory, profile):
    directory.mkdir()
    (directory / ".bash_profile").write_text(profile)
    mosh = Mosh(directory)
    login = inside("PHONE") + mosh.ssh + ["-t", mosh.address, "exec bash -l"]
    ssh = types.SimpleNamespace(env=mosh.env, shell=lambda: login, fetch=lambda path: Ssh.fetch(mosh, path))

    for job in map(json.loads, sys.stdin):
        def measure(name):
            samples = getattr(measures, job["measure"])(dict(ssh=ssh, mosh=mosh)[name], job)
            # JSON has no infinity.
            return name, [None if sample == math.inf else sample for sample in samples]

        with concurrent.futures.ThreadPoolExecutor() as pool:
            print(json.dumps(dict(pool.map(measure, job["peers"]))), flush=True)


if __name__ == "__main__":
    main(pathlib.Path(sys.argv[1]), sys.argv[2])
