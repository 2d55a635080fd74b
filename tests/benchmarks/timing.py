"""How the benchmarks measure and report."""

import json
import math
import os
import shlex
import subprocess
import sys
import tempfile
from statistics import median
from time import perf_counter

RETINUE = [sys.executable, "-c", "from retinue.frontends.cli import main; main()"]
_COLD = """import json, time, warnings; warnings.simplefilter("ignore")
{imports}
start = time.perf_counter()
{work}
seconds = time.perf_counter() - start
print(json.dumps([seconds, {answer}]))"""


def timed(work):
    start = perf_counter()
    work()
    return perf_counter() - start


def side_by_side(*works, runs=9):
    """The median time of each, taking turns so that all meet the same load."""
    return [median(times) for times in zip(*([timed(work) for work in works] for _ in range(runs)), strict=True)]


def cold(imports, work, answer, python=sys.executable, runs=3, patience=10):
    """The median time of some code in fresh processes with empty caches, imports aside, and its answer."""
    results = []
    for _ in range(runs):
        with tempfile.TemporaryDirectory() as cache:
            code, environment = _COLD.format(imports=imports, work=work, answer=answer), {"RETINUE_CACHE": cache}
            try:
                output = subprocess.check_output([python, "-c", code], timeout=patience, env=os.environ | environment)
            except subprocess.TimeoutExpired:
                return math.inf, None
        results.append(json.loads(output))
    return median(seconds for seconds, _ in results), results[0][1]


def command(line, **environment):
    """Runs `retinue` as a whole process."""
    arguments = [*RETINUE, *shlex.split(line)]
    return lambda: subprocess.run(arguments, check=True, capture_output=True, env=os.environ | environment)


def report(what, figure, goal="", met=True):
    print(f"  {what:<58} {figure}" + (f"  [{'meets' if met else 'MISSES'} {goal}]" if goal else ""), flush=True)


def faster(what, ours, peer, theirs, goal=None):
    figure = f"{ours * 1000:8.3f} ms, {peer} {theirs * 1000:.3f} ms: {theirs / ours:.1f}x"
    report(what, figure, f"{goal}x" if goal else "", not goal or theirs / ours >= goal)
