"""Finding ROS packages and their files, with or without ROS."""

import os
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from lxml import etree

LEVELS_UP = 5


class Packages:
    """Looks in the ament index, and then in the folders around a description file."""

    def __init__(self, file: Path) -> None:
        self.folder = file.resolve().parent

    def find(self, name: str) -> Path | None:
        """The folder that `package://name` and `$(find name)` stand for."""
        return next(self._candidates(name), None)

    def resolve(self, uri: str, *, guess: bool = True) -> Path | None:
        """The file that a path or URI names. `guess` also tries where it may have been moved to."""
        uri = re.sub(r"^(?:file://)?\$\(find (\S+)\)", r"package://\1", uri.strip())
        for spelling in dict.fromkeys([uri, unquote(uri).replace("\\", "/")]):
            for path in self._places(spelling, guess):
                if os.path.isfile(path):  # noqa: PTH113  (Path.is_file raises for too long a name)
                    return Path(os.path.normpath(path))
        return None

    def folders_near(self) -> list[Path]:
        """The file's own folder, the one above it, and the packages that lie with its own."""
        return [*self._around[:2], *self._nearby.values()]

    def _places(self, uri: str, guess: bool) -> Iterator[Path]:
        scheme, _, path = uri.rpartition("://")
        if scheme in ("", "file"):
            yield self.folder / os.path.expanduser(path)  # noqa: PTH111
            if not guess:
                return
            # An expanded xacro names its author's install space: .../share/PACKAGE/PATH.
            path = path.rpartition("/share/")[2]
        elif scheme not in ("package", "model"):
            return
        package, _, inside = path.lstrip("/").partition("/")
        for folder in self._candidates(package):
            yield folder / inside
        # A folder that was copied out of its package, or renamed.
        for folder in self._around[: 3 * guess]:
            yield folder / inside
            yield folder / package / inside

    def _candidates(self, name: str) -> Iterator[Path]:
        for prefix in filter(None, os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep)):
            index = Path(prefix, "share/ament_index/resource_index/packages")
            if os.path.isfile(index / name):  # noqa: PTH113
                yield Path(prefix, "share", name)
        if name in self._nearby:
            yield self._nearby[name]
        for folder in self._around:
            if os.path.isdir(folder / name):  # noqa: PTH112
                yield folder / name

    @cached_property
    def _around(self) -> list[Path]:
        return [self.folder, *self.folder.parents][:LEVELS_UP]

    @cached_property
    def _nearby(self) -> dict[str, Path]:
        """The package that holds the file, its neighbours, and those of neighbouring clones."""
        packages: dict[str, Path] = {}
        own = next((f for f in self._around if (f / "package.xml").is_file()), None)
        if own is None:
            return packages
        manifests = [own / "package.xml"]
        for folder in own.parents[:2]:
            if folder.parent != folder:
                manifests += sorted(folder.glob("*/package.xml"))
                manifests += sorted(folder.glob("*/*/package.xml"))
        for manifest in manifests:
            try:
                root = etree.fromstring(
                    manifest.read_bytes(), etree.XMLParser(resolve_entities=False)
                )
            except (OSError, etree.XMLSyntaxError):
                continue
            packages.setdefault(root.findtext("name", "").strip(), manifest.parent)
        return packages
