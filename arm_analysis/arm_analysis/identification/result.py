"""What a record tells of an arm, and the keys of an arm file that say it."""

from dataclasses import dataclass

import numpy as np

from arm_analysis.identification.excitation import require_torques
from arm_analysis.identification.rigid import fit_rigid
from arm_analysis.identification.ringing import Resonance, first_resonance
from arm_controller import Telemetry
from arm_description.errors import ArmError
from arm_description.files.arm_file import ArmFile
from arm_description.files.differences import Identified, IdentifiedJoint, Load
from arm_description.files.editing.deriving import Keys
from arm_description.files.units import Units
from arm_description.model import RESONANCES, ArmModel, Array
from arm_description.variations import with_load, with_masses, without_load

_FEWEST_TICKS = 100
_NO_PAYLOAD = 0.01  # of the most that the arm can carry; less is the fit's noise


@dataclass(frozen=True, eq=False)
class Identification:
    """In SI units. Friction and torques are the motors', on the joints' side of the gears."""

    model: ArmModel
    payload: float  # all that the tip carried beyond the model's own links
    centre: Array  # of the payload, in the tip
    masses: Array  # times the model's, for the link that each joint moves
    friction: Array  # a row of dry friction, and one of viscous
    resonance: Resonance | None
    before: Array  # each motor's RMS torque that the model does not explain
    after: Array  # the same with these figures

    def keys(self, file: ArmFile) -> Keys:
        """For `derive_arm_file`. They replace what the file had identified before."""
        old, joints = (file.identified or Identified()).joints, {}
        for j, name in enumerate(self.model.joint_names):
            name = name.removeprefix(self.model.prefix)
            mass = np.clip(self.masses[j] * old.get(name, IdentifiedJoint()).mass, 0.1, 10)
            figures = map(_rounded, (mass, *self.friction[:, j]))
            joints[name] = dict(zip(IdentifiedJoint.model_fields, figures, strict=True))
        xyz = list(map(_rounded, self.centre.round(4) / file.units.metres))
        payload = {"payload": {"mass": _rounded(self.payload), "xyz": xyz}} if self.payload else {}
        keys: dict[tuple[str | int, ...], object] = {("identified",): {**payload, "joints": joints}}
        if self.resonance:
            keys["resonance",] = _rounded(max(self.resonance.lowest, RESONANCES[0]), 3)
        return keys


def identify(model: ArmModel, record: Telemetry, *, empty: bool = False) -> Identification:
    """Fit the model to the ticks of `excite`, or of any motion that works every joint.

    With `empty`, the arm is known to carry nothing, and each link's mass is fitted. That makes a
    payload that is found later on the resulting model more exact.
    """
    if len(record) < _FEWEST_TICKS:
        raise ArmError(f"a record of {len(record)} ticks is too short to tell anything")
    if record.lost:
        raise ArmError(f"the record lacks {record.lost} ticks; make another on an idler machine")
    require_torques(model, record)
    fit = fit_rigid(model, record, empty)
    payload = fit.payload * (fit.payload > _NO_PAYLOAD * model.max_payload)
    load = Load(mass=payload, xyz=tuple(fit.centre))
    loaded = with_load(with_masses(without_load(model), fit.masses), load, Units(length="m"))
    resonance = first_resonance(loaded, record)
    return Identification(
        model, payload, fit.centre, fit.masses, fit.friction, resonance, fit.before, fit.after
    )


def _rounded(value: float, digits: int = 4) -> float:
    return float(f"{value:.{digits}g}")
