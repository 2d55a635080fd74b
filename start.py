"""Installs Retinue into .venv, then plays a turn and prints its handout; or with "test", runs the tests."""

import shutil
import subprocess
import sys
import venv
from pathlib import Path

HERE = Path(__file__).resolve().parent
PROGRAMS = HERE / ".venv" / ("Scripts" if sys.platform == "win32" else "bin")
DEMO = HERE / "demo"


def run(program: str, *arguments: str, folder: Path = HERE) -> None:
    print(f"\n> {program} {' '.join(arguments)}", flush=True)
    if status := subprocess.run([str(PROGRAMS / program), *arguments], cwd=folder, check=False).returncode:
        sys.exit(status)


def main(arguments: list[str]) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Retinue needs Python 3.11 or later.")
    if arguments[:1] not in ([], ["test"]):
        sys.exit(__doc__)
    if not shutil.which("pip", path=PROGRAMS):
        venv.create(HERE / ".venv", with_pip=True)
    run(
        "python",
        "-m",
        "pip",
        "install",
        "--quiet",
        "--disable-pip-version-check",
        "-e",
        ".[test]" if arguments else ".",
    )
    run("python", "-m", "compileall", "-q", "grammar", "interpreter", "docgen", "frontends")
    if arguments:
        run("python", "-m", "pytest", *arguments[1:])
        return
    DEMO.mkdir(exist_ok=True)
    if not (DEMO / "game.yaml").exists():
        run("retinue", "new", "leadership", "game.yaml", folder=DEMO)
    run("retinue", "do", "game.yaml", "encounter-starts", folder=DEMO)
    run("retinue", "do", "game.yaml", "Ada", "status-check", "--dice", "6", folder=DEMO)
    run("retinue", "print", "leadership", "-o", "leadership.pdf", folder=DEMO)
    run("retinue", "undo", "game.yaml", folder=DEMO)
    run("retinue", "undo", "game.yaml", folder=DEMO)
    print(f"\nThe game and its handout are in {DEMO}. The command is {PROGRAMS / 'retinue'}.")


if __name__ == "__main__":
    main(sys.argv[1:])
