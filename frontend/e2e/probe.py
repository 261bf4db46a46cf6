"""Measures the window from inside its terminal, and writes the result to a file named after the measure.

The terminal answers a request for the cursor's position only when the page has taken all output before it, so the
answer tells both how far behind the page is and whether every character arrived.
"""

import json
import os
import sys
import time
import tty


def put(data):
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()


def column():
    answer = b""
    while not answer.endswith(b"R"):
        answer += os.read(0, 1)
    return int(answer[:-1].split(b";")[-1])


def flood():
    """200 MB with no line end: after each block, the column must be the count of characters so far, modulo the width."""
    width, size, blocks = os.get_terminal_size().columns, 1_000_003, 200
    start = time.time()
    put(b"\r\n")
    for _ in range(blocks):
        put(b"x" * size + b"\x1b[6n")
    expected = [n * size % width for n in range(1, blocks + 1)]
    wrong = sum(want != 0 and got != want + 1 for want, got in [(want, column()) for want in expected])
    return {"seconds": time.time() - start, "wrong": wrong}


def interrupt():
    """Floods until Ctrl+C, and notes when the page has caught up."""
    try:
        while True:
            put(b"a line of output\r\n" * 1000)
    except KeyboardInterrupt:
        put(b"\x1b[6n")
        column()
        return {"at": time.time() * 1000}


def stall():
    """The longest that the page did not answer, until the file `stop` appears."""
    longest = 0
    while not os.path.exists("stop"):
        start = time.time()
        put(b"\x1b[6n")
        column()
        longest = max(longest, time.time() - start)
        time.sleep(0.01)
    return {"ms": longest * 1000}


name = sys.argv[1]
tty.setcbreak(0)
with open(name + ".started", "w") as started:
    started.write("yes")
result = {"flood": flood, "interrupt": interrupt, "stall": stall}[name]()
with open(name + ".part", "w") as out:
    json.dump(result, out)
os.rename(name + ".part", name + ".json")
