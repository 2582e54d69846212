"""Expanding xacro, in a process of its own.

xacro keeps global state, finds packages only through ROS, and has macros that can run for ever.
"""

import json
import re
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

from arm_description.errors import DescriptionError, suggest
from arm_description.urdf.packages import Packages

MAX_SECONDS = 20

_START = (
    "import json, sys; sys.path[:], *request = json.load(sys.stdin);"
    f"from {__name__} import _serve; _serve(*request)"
)


def expand(path: Path, args: Mapping[str, str]) -> bytes:
    """The URDF that a xacro file gives."""
    try:
        result = subprocess.run(
            [sys.executable, "-I", "-X", "utf8", "-c", _START],
            input=json.dumps([sys.path, str(path.resolve()), dict(args)]).encode(),
            capture_output=True,
            timeout=MAX_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise DescriptionError(f"{path}: xacro ran past the limit of {MAX_SECONDS} s") from None
    if result.returncode:
        last_line = result.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise DescriptionError(f"{path}: xacro: {last_line[:1000]}")
    return result.stdout


def _serve(file: str, args: dict[str, str]) -> None:
    import xacro
    from xacro import substitution_args

    packages = Packages(Path(file))

    def find(name: str) -> str:
        if folder := packages.find(name):
            return str(folder)
        # Not an Exception, which xacro would wrap in its own words at each level.
        sys.exit(f"package '{name}' is not in the ament index, nor around this file{where()}")

    def where() -> str:
        places = [f"in macro {macro.body.getAttribute('name')}" for macro in xacro.macrostack[-1:]]
        return "".join(
            f", {each}" for each in [*places, *(f"in {f}" for f in xacro.filestack[1:][-1:])]
        )

    substitution_args._eval_find = substitution_args._eval_dict["find"] = find
    answer, sys.stdout = sys.stdout, sys.stderr  # macros can print
    try:
        document = xacro.process_file(file, mappings=dict(args))
    except Exception as error:  # expressions are Python, and can raise anything
        cause = re.sub(r"<class '[\w.]+'>: ", "", " ".join(str(error).split()))
        sys.exit(cause + where())

    # xacro itself passes over an argument that no file asks for.
    sources = "".join(
        Path(each).read_text(errors="replace") for each in [file, *xacro.all_includes]
    )
    for name in args:
        if not re.search(rf"\b{re.escape(name)}\b", sources):
            declared = re.findall(r"""<xacro:arg\s[^>]*?name=["']([^"']+)""", sources)
            sys.exit(f"no argument '{name}'; {suggest(name, declared)}")
    answer.write(document.toxml())
