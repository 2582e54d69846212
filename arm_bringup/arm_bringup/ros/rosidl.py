"""Compile one interface package for rclpy, with ROS's own generators and without CMake.

    python -m arm_bringup.ros.rosidl PACKAGE PREFIX DEPENDENCY...

The definitions are in PREFIX/share/PACKAGE. This takes a fraction of a colcon build's time: it
leaves out the C++ types, parses each definition and template once, and compiles each library as
one unit, which reads its headers once.
"""

import gc
import os
import re
import subprocess
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import em
import numpy as np
import rosidl_generator_c
import rosidl_typesupport_c
import rosidl_typesupport_introspection_c
from ament_index_python import get_package_prefix, get_package_share_path, get_search_paths
from rosidl_adapter import convert_to_idl
from rosidl_cli.command.helpers import generate_visibility_control_file, generator_arguments_file
from rosidl_generator_py.generate_py_impl import generate_py
from rosidl_generator_type_description import generate_type_hash
from rosidl_parser import parser
from rosidl_typesupport_fastrtps_c import generate_typesupport_fastrtps_c

# Fast DDS serialises with the first and describes types to its peers with the second.
_TYPE_SUPPORTS = ["rosidl_typesupport_fastrtps_c", "rosidl_typesupport_introspection_c"]
# Each generator's output becomes lib<package>__<generator>.so, which may use those before it.
_GENERATORS = {
    "rosidl_generator_c": rosidl_generator_c.generate_c,
    "rosidl_typesupport_fastrtps_c": generate_typesupport_fastrtps_c,
    "rosidl_typesupport_introspection_c": rosidl_typesupport_introspection_c.generate_c,
    "rosidl_typesupport_c": lambda file: rosidl_typesupport_c.generate_c(file, _TYPE_SUPPORTS),
    "rosidl_generator_py": lambda file: generate_py(file, ["rosidl_typesupport_c"]),
}
_RUNTIME = [
    *_TYPE_SUPPORTS,
    "rosidl_typesupport_c",
    "rosidl_typesupport_fastrtps_cpp",
    "rosidl_runtime_c",
    "rcutils",
    "fastcdr",
]


@dataclass(frozen=True)
class _Build:
    package: str
    prefix: Path
    dependencies: list[str]
    scratch: Path

    def generate(self) -> dict[str, list[Path]]:
        """Write the type hashes, the Python and the C. Returns each generator's C and C++ files."""
        share = self.prefix / "share" / self.package
        files = sorted(path.relative_to(share) for path in share.glob("*/*"))
        idls = [convert_to_idl(share, self.package, f, share).relative_to(share) for f in files]
        arguments = {
            "package_name": self.package,
            "idl_tuples": [f"{share}:{idl}" for idl in idls],
            "ros_interface_files": [str(share / file) for file in files],
            "type_description_tuples": [f"{i}:{share / i.with_suffix('.json')}" for i in idls],
            "include_paths": [f"{d}:{get_package_share_path(d)}" for d in self.dependencies],
            "target_dependencies": [],
        }
        with generator_arguments_file(**arguments, output_dir=str(share)) as file:
            generate_type_hash(file)
        self._register([*files, *idls])

        sources = {}
        for name, generator in _GENERATORS.items():
            templates = get_package_share_path(name) / "resource"
            output = self.prefix / "include" / self.package / self.package
            if name == "rosidl_generator_py":
                output = self.prefix / "python" / self.package
            with generator_arguments_file(
                **arguments, output_dir=str(output), template_dir=str(templates)
            ) as file:
                generator(file)
            for template in templates.glob("*visibility_control.h.in"):
                generate_visibility_control_file(
                    package_name=self.package,
                    template_path=template,
                    output_path=output / "msg" / template.stem,
                )
            # Generators reuse file names, and only the headers need to stay.
            (self.scratch / name).mkdir()
            sources[name] = [
                path.rename(self.scratch / name / "_".join(path.relative_to(output).parts))
                for path in sorted(output.rglob("*.c*"))
            ]
        (self.prefix / "python" / self.package / "__init__.py").touch()
        return sources

    def compile(self, name: str, sources: list[Path]) -> Path:
        """The object file of one library."""
        folder = self.scratch / name
        unit = folder / f"unit{sources[0].suffix}"
        unit.write_text("".join(map(_inclusion, sources)))
        includes = [Path(sysconfig.get_path("include")), Path(np.get_include())]
        for prefix in [self.prefix, *map(Path, get_search_paths())]:
            includes += [prefix / "include", *prefix.glob("include/*/")]
        language = ["-xc"] if unit.suffix == ".c" else ["-std=c++17"]
        # Not optimised: a message's time goes into making its Python objects.
        options = ["-c", "-pipe", "-fPIC", "-DNDEBUG", "-w", *(f"-I{path}" for path in includes)]
        _compiler(*language, *options, unit, cwd=folder)
        return folder / "unit.o"

    def link(self, objects: list[Path], output: Path) -> None:
        """Link against this package's earlier libraries and those of its dependencies."""
        own = self.prefix / "lib"
        folders = {Path(get_package_prefix(name), "lib") for name in self.dependencies}
        names = [path.stem.removeprefix("lib") for path in own.glob("*.so")]
        names += [f"{package}__{name}" for package in self.dependencies for name in _GENERATORS]
        # Relative paths let the prefix be renamed; ROS's own libraries are on LD_LIBRARY_PATH.
        found = [f"$ORIGIN/{os.path.relpath(own, output.parent)}", *map(str, folders)]
        _compiler(
            *["-shared", "-s", "-o", str(output), f"-Wl,-soname,{output.name}"],
            *objects,
            *(f"-L{folder}" for folder in [own, *folders]),
            *["-Xlinker", f"-rpath={os.pathsep.join(found)}"],
            # The type supports are opened by name at run time, which finds them once loaded.
            *["-Wl,--no-as-needed", *(f"-l{name}" for name in [*names, *_RUNTIME])],
            cwd=self.scratch,
        )

    def _register(self, files: list[Path]) -> None:
        index = self.prefix / "share/ament_index/resource_index"
        for resource, lines in {"packages": [], "rosidl_interfaces": sorted(files)}.items():
            (index / resource).mkdir(parents=True)
            (index / resource / self.package).write_text("\n".join(map(str, lines)))


def _inclusion(source: Path) -> str:
    """The lines that put a file into a unit. Description files' private names would clash."""
    names = []
    if source.name.endswith("__description.c"):
        names = re.findall(r"^static [\w ]+ (\w+)(?:\[\])? =", source.read_text("utf-8"), re.M)
    lines = [f"#define {name} {name}__{source.stem}" for name in names]
    return "\n".join([*lines, f'#include "{source.name}"', *(f"#undef {n}" for n in names), ""])


def _compiler(*arguments: str | Path, cwd: Path) -> None:
    if subprocess.run([os.environ["CXX"], *arguments], cwd=cwd, check=False).returncode:
        sys.exit("the compiler failed")


def _parse_each_text_once() -> None:
    """The generators parse a definition seven times, and a template and its Python at each use."""
    compiled = cache(partial(compile, filename="<template>"))
    templates: dict[str, list[Any]] = {}

    def expand(interpreter: Any, scanner: Any, names: Any = None) -> bool:
        text = scanner.rest()
        if text not in templates:
            scanner.feed("@\n")  # expands to nothing, and ends a last token that could go on
            templates[text] = list(iter(scanner.one, None))
        for token in templates[text]:
            token.run(interpreter, names)
        return True

    em.Interpreter.parse = expand
    em.evalFunc = lambda text, *names: eval(compiled(text.lstrip(" \t"), mode="eval"), *names)
    em.execFunc = lambda text, *names: exec(compiled(text, mode="exec"), *names)
    parser.get_ast_from_idl_string = cache(parser.get_ast_from_idl_string)


def build(package: str, prefix: Path, dependencies: list[str]) -> None:
    """Turn the definitions under `prefix` into a Python package and its libraries there."""
    with TemporaryDirectory(dir=prefix.parent) as scratch, ThreadPoolExecutor() as pool:
        job = _Build(package, prefix, dependencies, Path(scratch))
        sources = job.generate()
        objects = dict(zip(sources, pool.map(job.compile, sources, sources.values()), strict=True))
        (prefix / "lib").mkdir()
        for name in _GENERATORS:
            job.link([objects[name]], prefix / "lib" / f"lib{package}__{name}.so")
        # Python finds the module's entry point in the last library, through this empty one.
        job.link([], prefix / "python" / package / f"{package}_s__rosidl_typesupport_c.so")


if __name__ == "__main__":
    gc.disable()  # this process is over in seconds, and its parser makes millions of objects
    _parse_each_text_once()
    build(sys.argv[1], Path(sys.argv[2]), sys.argv[3:])
