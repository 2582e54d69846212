"""Expanding xacro, in a process of its own.

xacro keeps global state, finds packages only through ROS, and has macros that can run for ever.
"""

import json
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

from arm_description.errors import DescriptionError
from arm_description.packages import Packages

MAX_SECONDS = 20


def expand(path: Path, args: Mapping[str, str]) -> tuple[bytes, list[str]]:
    """The URDF that a xacro file gives, and the names of the arguments that it knows."""
    request = json.dumps([sys.path, str(path.resolve()), dict(args)])
    start = (
        "import json, sys; sys.path[:], *request = json.load(sys.stdin);"
        f"from {__name__} import _serve; _serve(*request)"
    )
    try:
        result = subprocess.run(
            [sys.executable, "-c", start],
            input=request.encode(),
            capture_output=True,
            timeout=MAX_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise DescriptionError(f"{path}: xacro ran past the limit of {MAX_SECONDS} s") from None
    if result.returncode:
        cause = result.stderr.decode(errors="replace").strip()
        raise DescriptionError(f"{path}: xacro: {cause[-1000:]}")
    urdf, known = json.loads(result.stdout)
    return urdf.encode(), known


def _serve(file: str, args: dict[str, str]) -> None:
    import xacro
    from xacro import substitution_args

    packages = Packages(Path(file))

    def find(name: str) -> str:
        if folder := packages.find(name):
            return str(folder)
        raise LookupError(f"package '{name}' is not in the ament index, nor around this file")

    substitution_args._eval_find = substitution_args._eval_dict["find"] = find
    answer, sys.stdout = sys.stdout, sys.stderr  # macros can print
    try:
        document = xacro.process_file(file, mappings=args)
    except Exception as error:  # expressions are Python, and can raise anything
        where = [f"in {name}" for name in xacro.filestack[1:][-1:]]
        where += [f"in macro {macro.body.getAttribute('name')}" for macro in xacro.macrostack[-1:]]
        sys.exit(" ".join(f"{error} {', '.join(where)}".split()))
    json.dump([document.toxml(), []], answer)
