"""How the benchmarks measure and report."""

import json
import math
import os
import resource
import shlex
import subprocess
import sys
import tempfile
from statistics import median

RETINUE = [sys.executable, "-c", "from retinue.frontends.cli import main; main()"]
_COLD = """import json, time, warnings; warnings.simplefilter("ignore")
{imports}
start = time.process_time()
{work}
seconds = time.process_time() - start
print(json.dumps([seconds, {answer}]))"""


def commands_time():
    """The processor time of all the commands that have ended. Other work on the machine hardly moves it."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed(work, clock):
    start = clock()
    work()
    return clock() - start


def side_by_side(*works, runs=9, clock=commands_time):
    """The median time of each, taking turns so that all meet the same load."""
    return [median(times) for times in zip(*([timed(work, clock) for work in works] for _ in range(runs)), strict=True)]


def cold(imports, work, answer, python=sys.executable, patience=60):
    """Gives a function that times some code in a fresh process with empty caches, imports aside, with its answer."""

    def run():
        with tempfile.TemporaryDirectory() as cache:
            code, environment = _COLD.format(imports=imports, work=work, answer=answer), {"RETINUE_CACHE": cache}
            try:
                output = subprocess.check_output([python, "-c", code], timeout=patience, env=os.environ | environment)
            except subprocess.TimeoutExpired:
                return math.inf, None
        return json.loads(output)

    return run


def in_turns(*colds, runs=5):
    """The median time and the answer of each."""
    results = zip(*([each() for each in colds] for _ in range(runs)), strict=True)
    return [(median(seconds for seconds, _ in each), each[0][1]) for each in results]


def python(code):
    return lambda: subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)


def command(line, **environment):
    """Runs `retinue` as a whole process."""
    arguments = [*RETINUE, *shlex.split(line)]
    return lambda: subprocess.run(arguments, check=True, capture_output=True, env=os.environ | environment)


def report(what, figure, goal="", met=True):
    print(f"  {what:<58} {figure}" + (f"  [{'meets' if met else 'MISSES'} {goal}]" if goal else ""), flush=True)


def faster(what, ours, peer, theirs, goal=None):
    figure = f"{ours * 1000:8.3f} ms, {peer} {theirs * 1000:.3f} ms: {theirs / ours:.1f}x"
    report(what, figure, f"{goal}x" if goal else "", not goal or theirs / ours >= goal)
