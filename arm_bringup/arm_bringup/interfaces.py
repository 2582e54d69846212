"""Interface packages that are not installed, built once into the user's cache.

Each is a small install prefix named after a hash of all that went into it, so an edit rebuilds only
the packages that it touches. A prefix appears by one rename, under a lock: an interrupted or a
concurrent build does no harm.
"""

import hashlib
import importlib.metadata
import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from graphlib import TopologicalSorter
from pathlib import Path

import yaml
from filelock import FileLock

from arm_description.errors import ArmError
from arm_description.files.folders import cache_folder

__all__ = [
    "Package",
    "build_missing_interfaces",
    "build_packages",
    "needed_packages",
    "require_tools",
    "unbuilt_interfaces",
]

_HERE = Path(__file__).resolve().parent
_BUILDER = _HERE / "ros" / "rosidl.py"
# Services and actions are made of these without naming them.
_IMPLIED = {"action_msgs", "builtin_interfaces", "service_msgs", "unique_identifier_msgs"}


@dataclass(frozen=True)
class Package:
    """An interface package: the text of each definition, by file name, such as `SolveIK.srv`."""

    name: str
    definitions: dict[str, str]

    @property
    def dependencies(self) -> list[str]:
        """The other packages whose types these contain."""
        named = re.findall(r"^\s*(\w+)/", "\n".join(self.definitions.values()), re.MULTILINE)
        return sorted({*named, *_IMPLIED} - {self.name})


def needed_packages() -> list[Package]:
    """The stand-ins for upstream packages that have no wheel, and arm_interfaces."""
    table = yaml.safe_load((_HERE / "stand_ins.yaml").read_bytes())
    # A wheel carries the definitions inside this package; a checkout has them beside it.
    files = [
        path
        for folder in (_HERE, _HERE.parents[1])
        for kind in ("msg", "srv", "action")
        for path in sorted(folder.glob(f"arm_interfaces/{kind}/*.{kind}"))
    ]
    table["arm_interfaces"] = {path.name: path.read_text("utf-8") for path in files}
    return [Package(name, definitions) for name, definitions in table.items()]


def build_missing_interfaces(installed: list[Path]) -> list[Path]:
    """The cache's prefixes for those of `needed_packages` that no installed prefix has."""
    missing, installed, cache = _missing(installed)
    try:
        return build_packages(missing, installed, cache)
    except OSError as error:
        raise ArmError(
            f"cannot build the ROS interfaces in {cache}: {error.strerror}. "
            "XDG_CACHE_HOME chooses another place"
        ) from error


def unbuilt_interfaces(installed: list[Path]) -> list[str]:
    """The packages that `build_missing_interfaces` would have to compile."""
    return [name for name, prefix in _prefixes(*_missing(installed)).items() if not prefix.is_dir()]


def build_packages(packages: list[Package], installed: list[Path], cache: Path) -> list[Path]:
    """Build into `cache` what is not there yet, and return the prefix of each package."""
    named = {package.name: package for package in packages}
    prefixes = _prefixes(packages, installed, cache)
    if absent := [named[name] for name, prefix in prefixes.items() if not prefix.is_dir()]:
        require_tools()
        _build_all(absent, prefixes, installed)
    return list(prefixes.values())


def _missing(installed: list[Path]) -> tuple[list[Package], list[Path], Path]:
    cache = cache_folder() / "interfaces"
    # Inside `arm exec` the cache is on the path already, and may be out of date.
    installed = [prefix for prefix in installed if prefix.parent != cache]
    return [p for p in needed_packages() if not _owner(p.name, installed)], installed, cache


def _prefixes(packages: list[Package], installed: list[Path], cache: Path) -> dict[str, Path]:
    """Each package's place in the cache, after those that it depends on."""
    named = {package.name: package for package in packages}
    order = TopologicalSorter({package.name: package.dependencies for package in packages})
    prefixes: dict[str, Path] = {}
    for name in filter(named.__contains__, order.static_order()):
        key = _fingerprint(named[name], [*prefixes.values(), *installed])
        prefixes[name] = cache / f"{name}-{key}"
    return prefixes


def _owner(package: str, prefixes: list[Path]) -> Path | None:
    """The first prefix that has `package` or, in the cache, is going to."""
    for prefix in prefixes:
        marker = prefix / "share/ament_index/resource_index/packages" / package
        if marker.exists() or prefix.name.startswith(f"{package}-"):
            return prefix
    return None


def _fingerprint(package: Package, prefixes: list[Path]) -> str:
    inputs = [
        json.dumps(package.definitions),
        _BUILDER.read_text("utf-8"),
        sysconfig.get_config_var("SOABI"),
        importlib.metadata.version("numpy").partition(".")[0],
    ]
    for name in ["rosidl_generator_py", *package.dependencies]:
        prefix = _owner(name, prefixes)
        if prefix is None:
            raise ArmError(f"{package.name} needs the ROS package {name}, which is not installed")
        if prefix.name.startswith(f"{name}-"):
            inputs.append(prefix.name)
        else:
            inputs.append((prefix / "share" / name / "package.xml").read_text("utf-8"))
    return hashlib.sha256(json.dumps(inputs).encode()).hexdigest()[:16]


def _compiler() -> str:
    return os.environ.get("CXX", "c++")


def require_tools() -> None:
    """Raise an ArmError that says what to install, unless interfaces can be compiled."""
    if not shutil.which(_compiler()):
        raise ArmError(
            f"the first run needs a C++ compiler, and there is no {_compiler()}: "
            "install one, for example with `sudo apt install g++`"
        )
    if not Path(sysconfig.get_path("include"), "Python.h").exists():
        raise ArmError(
            "the first run needs Python's C headers: "
            "install them, for example with `sudo apt install python3-dev`"
        )


def _build_all(packages: list[Package], prefixes: dict[str, Path], installed: list[Path]) -> None:
    """Build side by side. `packages` lists each one after those that it depends on."""
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TimeElapsedColumn

    console = Console(stderr=True, highlight=False, soft_wrap=True)
    console.print("Building ROS interfaces, once: " + ", ".join(each.name for each in packages))
    columns = SpinnerColumn(finished_text="built"), "{task.description}", TimeElapsedColumn()
    jobs: dict[str, Future[None]] = {}

    def job(package: Package) -> None:
        task = progress.add_task(package.name, total=1)
        for name in jobs.keys() & package.dependencies:
            jobs[name].result()
        _build(package, prefixes[package.name], [*prefixes.values(), *installed])
        progress.advance(task)

    with Progress(*columns, console=console) as progress, ThreadPoolExecutor() as pool:
        for package in packages:
            jobs[package.name] = pool.submit(job, package)
        for future in jobs.values():
            future.result()


def _build(package: Package, prefix: Path, search: list[Path]) -> None:
    prefix.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{prefix}.lock"):
        if prefix.is_dir():
            return
        for abandoned in prefix.parent.glob(f".{prefix.name}.*"):
            shutil.rmtree(abandoned, ignore_errors=True)
        with tempfile.TemporaryDirectory(prefix=f".{prefix.name}.", dir=prefix.parent) as work:
            staged = Path(work, "prefix")
            for name, text in package.definitions.items():
                path = staged / "share" / package.name / name.rpartition(".")[2] / name
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(text, "utf-8")
            command = [sys.executable, "-m", "arm_bringup.ros.rosidl", package.name, str(staged)]
            paths = os.pathsep.join(str(each) for each in search if each.is_dir())
            done = subprocess.run(
                [*command, *package.dependencies],
                env={**os.environ, "AMENT_PREFIX_PATH": paths, "CXX": _compiler()},
                capture_output=True,
                text=True,
                check=False,
            )
            if done.returncode:
                log = Path(f"{prefix}.log")
                log.write_text(done.stdout + done.stderr, "utf-8")
                cause = done.stderr.strip().rpartition("\n")[2]
                raise ArmError(f"{package.name} did not build: {cause} (all output is in {log})")
            staged.rename(prefix)
