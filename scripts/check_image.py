"""Replays the Dockerfile without Docker, runs a job as the image's user, and validates the compose file.

    sudo python scripts/check_image.py

Each stage is a scratch folder that stands for `/`, and this machine stands for the base image. It needs root,
a Python of the image's version that any user can run, and Docker Compose or micromamba.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from fnmatch import fnmatch
from pathlib import Path

from check_installation import ROOT, environment, expect, serving, use

# The folders that the Dockerfile writes to. Any other path is this machine's own.
_IMAGE_PATH = re.compile(r"(?<![\w/.])(?=/(?:opt|source|data)\b)")


class Image:
    """Each instruction is the method of its name, so one that is not known here fails."""

    def __init__(self, scratch: Path) -> None:
        self.scratch = scratch
        self.root = scratch / "root"
        self.stage = ""

    def build(self, dockerfile: str) -> None:
        for line in dockerfile.replace("\\\n", " ").splitlines():
            if line.strip() and not line.startswith("#"):
                print(f"  {' '.join(line.split())[:100]}", flush=True)
                instruction, arguments = line.split(maxsplit=1)
                getattr(self, instruction)(_IMAGE_PATH.sub(str(self.root), arguments))

    def FROM(self, arguments: str) -> None:
        if self.stage:
            self.root.rename(self.scratch / self.stage)
        base, _, name = arguments.partition(" AS ")
        self.stage, self.folder, self.user = name or "image", self.root, 0
        self.python = public_python(base.removeprefix("python:").partition("-")[0])
        self.env = {"PATH": os.defpath + ":/usr/sbin"}
        (self.root / "etc").mkdir(parents=True)
        for file in ("passwd", "group"):
            (self.root / "etc" / file).touch()

    def ENV(self, arguments: str) -> None:
        for pair in shlex.split(arguments):
            name, _, value = pair.partition("=")
            self.env[name] = re.sub(r"\$(\w+)", lambda used: self.env[used[1]], value)

    def WORKDIR(self, arguments: str) -> None:
        self.folder = Path(arguments)
        self.folder.mkdir(parents=True, exist_ok=True)

    def USER(self, arguments: str) -> None:
        self.user = int(arguments.partition(":")[0])
        self.env["HOME"] = str(next((self.root / "home").iterdir()))

    def COPY(self, arguments: str) -> None:
        *sources, target = arguments.split()
        if sources[0].startswith("--from="):
            source = (
                self.scratch / sources[0].removeprefix("--from=") / Path(sources[1]).relative_to(self.root)
            )
            shutil.copytree(source, target, symlinks=True, copy_function=os.link)
            return
        for source in (ROOT / name for name in sources):
            if source.is_dir():
                shutil.copytree(source, self.folder / target, ignore=ignored, dirs_exist_ok=True)
            else:
                expect(not ignored(source.parent, [source.name]), f"{source.name} is in the build context")
                shutil.copy(source, self.folder / target)

    def RUN(self, arguments: str) -> None:
        base_image = f"""
            python() {{ {shlex.quote(self.python)} "$@"; }}
            pip() {{ {shlex.quote(sys.executable)} -m pip --quiet "$@"; }}
            useradd() {{ command useradd --prefix {shlex.quote(str(self.root))} "$@"; }}
        """
        expect(self.succeeds(["sh", "-c", base_image + arguments]), "it ran")

    def EXPOSE(self, arguments: str) -> None:
        self.port = arguments

    def HEALTHCHECK(self, arguments: str) -> None:
        self.health_check = arguments.partition(" CMD ")[2]

    def ENTRYPOINT(self, arguments: str) -> None:
        self.entrypoint = json.loads(arguments)

    def CMD(self, arguments: str) -> None:
        self.command = json.loads(arguments)

    def options(self) -> dict:
        """For `subprocess`. Root gets this machine's proxies; the user may download nothing."""
        if not self.user:
            inherited = {name: value for name, value in environment().items() if "JUDGE" not in name}
            return {"cwd": self.folder, "env": inherited | self.env}
        env = self.env | {"HF_HUB_OFFLINE": "1", "SYNTHESIS_LOG_LEVEL": "warning"}
        return {"cwd": self.folder, "env": env, "user": self.user, "group": self.user, "extra_groups": []}

    def succeeds(self, command: list[str]) -> bool:
        return subprocess.run(command, **self.options()).returncode == 0


def public_python(version: str) -> str:
    for folder in ("/usr/local/bin", "/usr/bin", *os.get_exec_path()):
        program = Path(folder, f"python{version}").resolve()
        if program.exists() and all(parent.stat().st_mode & 0o001 for parent in program.parents):
            return str(program)
    sys.exit(f"No python{version} lies where every user can run it.")


def ignored(folder: str | Path, names: list[str]) -> list[str]:
    """The names that .dockerignore leaves out. The last rule that fits a path or its folders counts."""
    rules = [rule for rule in (ROOT / ".dockerignore").read_text().splitlines() if rule[:1] not in ("", "#")]

    def is_ignored(path: Path) -> bool:
        places = [str(place) for place in (path, *path.parents[:-1])]
        fitting = [rule for rule in rules if any(fnmatch(place, rule.lstrip("!")) for place in places)]
        return bool(fitting) and not fitting[-1].startswith("!")

    return [name for name in names if is_ignored(Path(folder, name).relative_to(ROOT))]


def check_image(scratch: Path) -> None:
    image = Image(scratch)
    image.build((ROOT / "Dockerfile").read_text())
    expect(image.user != 0, f"it runs as user {image.user}")
    expect(image.succeeds([*image.entrypoint, "prepare"]), "it holds every judge")
    unreadable = ["sh", "-c", 'test -z "$(find "$SYNTHESIS_JUDGES_DIR" ! -name lock ! -readable)"']
    expect(image.succeeds(unreadable), "the user can read them all")
    # A later flag wins, which keeps the check on loopback.
    with serving([*image.entrypoint, *image.command, "--host", "127.0.0.1"], **image.options()) as url:
        use(url)
        health_check = json.loads(image.health_check.replace(image.port, url.rpartition(":")[2]))
        expect(image.succeeds(health_check), "its health check passes")


def check_compose_file(scratch: Path) -> None:
    command = [
        *compose(),
        "--file",
        ROOT / "docker-compose.yml",
        "--env-file",
        os.devnull,
        "config",
        "--quiet",
    ]
    secrets = {"POSTGRES_PASSWORD": "password", "SYNTHESIS_API_KEYS": '{"default": ["key"]}'}
    env = {"PATH": os.environ["PATH"], "HOME": str(scratch), "COMPOSE_PROFILES": "ollama"}
    expect(subprocess.run(command, env=env | secrets).returncode == 0, "the compose file is valid")
    refusal = subprocess.run(command, env=env, capture_output=True, text=True).stderr
    expect("set it in .env" in refusal, "it asks for its secrets")


def compose() -> list[str]:
    if (
        shutil.which("docker")
        and not subprocess.run(["docker", "compose", "version"], capture_output=True).returncode
    ):
        return ["docker", "compose"]
    prefix = ROOT / ".tools/compose"
    if not prefix.exists():
        subprocess.run(
            ["micromamba", "create", "-qy", "-p", prefix, "-c", "conda-forge", "docker-compose"], check=True
        )
    return [str(next(file for file in prefix.rglob("docker-compose") if file.is_file()))]


if __name__ == "__main__":
    if os.geteuid() != 0:
        sys.exit(__doc__)
    os.umask(0o022)  # as in a build
    with tempfile.TemporaryDirectory(prefix="synthesis-image-") as folder:
        Path(folder).chmod(0o755)
        check_compose_file(Path(folder))
        check_image(Path(folder))
