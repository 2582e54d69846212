"""The design variables of a sweep, and the arm and program that their values make."""

import math
from dataclasses import dataclass, field, replace

import numpy as np
from lxml import etree

from arm_analysis.study.layout import COORDINATES, MOUNT, Layout
from arm_description.cell.model import Cell, as_cell
from arm_description.errors import ArmError, suggest
from arm_description.model import ArmModel, Array, Joint
from arm_motion.programs import Draft, Program
from arm_motion.programs.composing import with_variables

MAX_VALUES = 50


@dataclass(frozen=True)
class Variable:
    """A figure of the arm or the job, and the values to try.

    `JOINT.gear`; `JOINT.rated_torque` in N m, at the motor; `JOINT.length` in mm, to the next
    joint; `payload` in kg; `speed` in %. Or a variable of the program, in its units.

    Or where the arm or a frame of its cell stands, in mm and degrees: `mount.x` to `mount.yaw`,
    and `FRAME.x` to `FRAME.yaw`.
    """

    name: str
    values: tuple[float, ...]

    @classmethod
    def parse(cls, text: str) -> "Variable":
        """`NAME=A,B,C`, or `NAME=FIRST:LAST:COUNT`."""
        name, _, values = text.rpartition("=")
        try:
            if ":" not in values:
                return cls(name.strip(), tuple(map(float, values.split(","))))
            first, last, count = values.split(":")
            steps = np.linspace(float(first), float(last), min(int(count), MAX_VALUES + 1))
            return cls(name.strip(), tuple(steps.tolist()))
        except ValueError:
            raise ArmError(f"write NAME=A,B,C or NAME=FIRST:LAST:COUNT, not {text!r:.80}") from None

    def check(self, model: ArmModel | Cell, program: Program | None = None) -> None:
        cell = as_cell(model)
        model, (joint, _, what) = cell.arm, self.name.rpartition(".")
        places = [f"{name}.{each}" for name in (MOUNT, *cell.frames) for each in COORDINATES]
        own = [f"{name}.{each}" for name in model.joint_names for each in _OF_A_JOINT]
        its = list(program.document.value.variables) if program else []
        if self.name not in (known := ["payload", "speed", *own, *places, *its]):
            raise ArmError(f"there is no variable {self.name!r:.80}; {suggest(self.name, known)}")
        if not 0 < len(self.values) <= MAX_VALUES:
            raise ArmError(f"{self.name} needs 1 to {MAX_VALUES} values")
        usual = (1e-4 if what == "rated_torque" else 0.01 if self.name in own else -1e5), 1e5
        least, most = {"payload": (0, 1e4), "speed": (1, 100)}.get(self.name, usual)
        if not all(least <= value <= most for value in self.values):
            raise ArmError(f"each value of {self.name} must be from {least:g} to {most:g}")
        if joint and what == "length" and np.linalg.norm(_span(model, joint)[1]) < 1e-4:
            raise ArmError(f"there is no length to vary: the next joint is at {joint}'s own origin")


@dataclass(frozen=True)
class Design:
    model: ArmModel
    program: Program
    payload: float = 0.0  # at the start
    speed: float = 1.0
    layout: Layout = field(default_factory=Layout.bare)

    @property
    def cell(self) -> Cell:
        return self.layout.round(self.model)

    def changed(self, name: str, value: float) -> "Design":
        joint, _, what = name.rpartition(".")
        if what == "speed":
            return replace(self, speed=value / 100)
        if what == "payload":
            return self._carrying(value)
        if not joint:
            return replace(self, program=with_variables(self.program, {name: value}))
        if what in COORDINATES:
            return replace(self, layout=self.layout.moved(joint, what, value))
        return replace(self, model=_OF_A_JOINT[what](self.model, joint, value))

    def _carrying(self, mass: float) -> "Design":
        """In place of what the program picks up; or throughout, if it picks nothing up."""
        draft = Draft(self.program.text, self.program.name, self.program.path)
        picks = [step for step in self.program.steps if step.kind == "payload" and step.value]
        for step in picks:
            draft = draft.replace_step(step.number, {"payload": mass})
        model = replace(self.model, max_payload=max(self.model.max_payload, mass))
        layout = self.layout.with_parts_of(mass)
        throughout = not (picks or self.layout.source.file.parts)
        return Design(model, draft.program, mass * throughout, self.speed, layout)


def _geared(model: ArmModel, joint: str, gear: float) -> ArmModel:
    """The same motor. Its rated speed may now be what limits the joint."""
    j = model.joint_names.index(joint)
    drives, speeds = list(model.drives), model.max_velocity.copy()
    drives[j] = replace(drives[j], gear=gear)
    speeds[j] = min(speeds[j], drives[j].rated_speed / gear)
    return replace(model, drives=tuple(drives), max_velocity=speeds)


def _with_motor(model: ArmModel, joint: str, rated_torque: float) -> ArmModel:
    """Its peak and its friction are in proportion. The gear, the speed and the rotor stay."""
    j, drives = model.joint_names.index(joint), list(model.drives)
    was, factor = drives[j], rated_torque / drives[j].rated_torque
    drives[j] = replace(
        was,
        rated_torque=rated_torque,
        peak_torque=factor * was.peak_torque,
        dry_friction=factor * was.dry_friction,
        viscous_friction=factor * was.viscous_friction,
    )
    return replace(model, drives=tuple(drives))


def _span(model: ArmModel, joint: str) -> tuple[list[Joint], Array]:
    """The joints after this one up to the next that moves, or to the tip; and where that is."""
    chain = list(model.chain())
    following, pose = [], np.eye(4)
    for each in chain[chain.index(model.joint(joint)) + 1 :]:
        following.append(each)
        pose = pose @ each.origin
        if each.kind != "fixed":
            break
    return following, pose[:3, 3]


def _stretched(model: ArmModel, joint: str, millimetres: float) -> ArmModel:
    """The link as a longer beam: its mass grows with it. Its shapes move but keep their size."""
    following, span = _span(model, joint)
    factor, along = millimetres / 1000 / math.hypot(*span), span / math.hypot(*span)
    robot = etree.fromstring(model.urdf)
    link = next(each for each in robot.iterfind("link") if each.get("name") == following[0].parent)
    for origin in link.iterfind("*/origin"):
        xyz = np.array(origin.get("xyz", "0 0 0").split(), float)
        origin.set("xyz", _text(xyz + (factor - 1) * (xyz @ along) * along))
    for figure in (*link.iterfind("inertial/mass"), *link.iterfind("inertial/inertia")):
        for key, value in figure.items():
            figure.set(key, repr(float(value) * factor ** (1 if figure.tag == "mass" else 3)))

    moved, pose = following[0], following[0].origin.copy()
    pose[:3, 3] += (factor - 1) * span
    element = next(each for each in robot.iterfind("joint") if each.get("name") == moved.name)
    if (origin := element.find("origin")) is None:
        origin = etree.SubElement(element, "origin")
    origin.set("xyz", _text(pose[:3, 3]))
    joints = tuple(replace(each, origin=pose) if each is moved else each for each in model.joints)
    urdf = etree.tostring(robot, encoding="unicode")
    return replace(model, joints=joints, urdf=urdf, dh_frames=None)


def _text(xyz: Array) -> str:
    return " ".join(map(repr, xyz.tolist()))


_OF_A_JOINT = {"gear": _geared, "rated_torque": _with_motor, "length": _stretched}
