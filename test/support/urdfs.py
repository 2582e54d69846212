"""Small URDFs, written for one test."""

from pathlib import Path

TABLES = {path.stem: path for path in sorted((Path(__file__).parents[1] / "data/tables").iterdir())}
CASES = Path(__file__).parents[1] / "data/cases"

LIMIT = '<limit lower="-2" upper="2" velocity="1" effort="0"/>'


def joint(name, parent, child, kind="revolute", xyz="0.3 0 0", axis="0 1 0", more=LIMIT, link=""):
    """A joint and its child link, on one line."""
    return (
        f'<joint name="{name}" type="{kind}"><parent link="{parent}"/><child link="{child}"/>'
        f'<origin xyz="{xyz}"/><axis xyz="{axis}"/>{more}</joint><link name="{child}">{link}</link>'
    )


def fixed(parent, child, xyz="0.1 0 0", link=""):
    return joint(f"{parent}-{child}", parent, child, "fixed", xyz, more="", link=link)


def robot(*parts):
    """The root `base` is on line 1, and each part on the next."""
    return "\n".join(['<robot name="test"><link name="base"/>', *parts, "</robot>"])


def three_joints(*more):
    """Joints j1 to j3, on lines 2 to 4, move links l1 to l3."""
    return robot(
        joint("j1", "base", "l1", xyz="0 0 0.3", axis="0 0 1"),
        joint("j2", "l1", "l2", xyz="0 0 0.1"),
        joint("j3", "l2", "l3"),
        *more,
    )


def write(folder, name, text):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path
