"""Real ASCII text to print and to fetch, from the source trees that a builder of Transom has."""
import itertools
import os
import pathlib
import random
import re
import sysconfig

CACHE = pathlib.Path(__file__).resolve().parents[2] / "target/bench"
CARGO_HOME = pathlib.Path(os.environ.get("CARGO_HOME", "~/.cargo")).expanduser()
TREES = [sysconfig.get_path("stdlib"), CARGO_HOME / "registry/src", "/usr/include"]
SUFFIXES = {".c", ".h", ".py", ".rs", ".js"}


def text_file(size):
    """The path of `size` bytes of text, in which no file or near copy of one appears twice."""
    path = CACHE / f"text-{size}.txt"
    if not path.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        path.write_bytes(gather(size))
    return path


def gather(size):
    text, seen = bytearray(), set()
    for path in filter(None, itertools.chain(*itertools.zip_longest(*map(sources, TREES)))):
        data = path.read_bytes()
        lines = {line for line in data.splitlines() if len(line) > 30}
        is_new = len(lines & seen) < 0.3 * len(lines)
        if is_new and len(data) <= 256 << 10 and not re.search(rb"[^\t\n -~]", data):
            seen |= lines
            text += data
        if len(text) >= size:
            return text[:size]
    raise SystemExit(f"found only {len(text)} of {size} bytes of text; run `cargo fetch` first")


def sources(tree):
    paths = sorted(p for p in pathlib.Path(tree).rglob("*") if p.suffix in SUFFIXES and p.is_file())
    random.Random(1).shuffle(paths)
    return paths
