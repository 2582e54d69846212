"""The kernels that the nodes load, in groups that share little code."""

from collections.abc import Callable
from functools import partial
from importlib import import_module

from arm_description.model import ArmModel


def kernel_groups(model: ArmModel) -> dict[str, Callable[[], None]]:
    """Loads what all groups need, so that the processes forked for them start with it."""
    from arm_controller.dsp.settings import Firmware, SafetyLimits
    from arm_controller.ipc import following
    from arm_controller.ipc.runners.lockstep import Lockstep
    from arm_kinematics import Kinematics
    from arm_kinematics.kernels.typed import load_entries

    import_module("arm_motion.jog")  # and with it the planner
    kinematics = Kinematics(model)

    def servo() -> None:
        dsp = Lockstep(Firmware(model, "fake", None, SafetyLimits())).dsp
        dsp.warm_up()
        dsp.tick()
        following.warm_up(model)

    return {
        "inverse kinematics": partial(kinematics.warm_up, batch=False),
        "collision checks": partial(load_entries, "arm_kinematics", "arm_motion.free"),
        "paths and jogs": partial(
            load_entries, "arm_motion.paths", "arm_motion.timing", "arm_motion.jog"
        ),
        "the servo": servo,
    }
