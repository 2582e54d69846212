"""The arm's power, its override, its loop, and the faults that are tried on it."""

from typing import Annotated

from pydantic import Field

from arm_controller import Arm, Telemetry
from arm_pendant.driving.motions import Motions
from arm_pendant.requests import request
from arm_pendant.showing.display import Display

_PASSING = ("stalled_host", "corrupt_frame")  # the others stand until a reset


class Orders:
    def __init__(self, arm: Arm, display: Display, motions: Motions) -> None:
        self._arm, self._display, self._motions = arm, display, motions
        self._injected_at = 0.0
        display.post("injected", [])

    @request("urgent")
    def enable(self) -> None:
        self._motions.require_current()
        self._arm.enable()

    @request("urgent")
    def disable(self) -> None:
        self._motions.end(self._arm.disable)

    @request("urgent")
    def reference(self) -> None:
        self._motions.begin(self._arm.reference)

    @request("urgent")
    def reset(self) -> None:
        self._motions.require_current()
        self._arm.reset()
        self._display.post("injected", [])

    @request("urgent")
    def recover(self) -> None:
        self.reset()
        if self._arm.status.referenced:
            self.enable()

    @request("jog")
    def override(self, share: Annotated[float, Field(ge=0, le=1)]) -> None:
        slower = share < self._arm.status.override
        self._arm.set_override(share)
        if slower and self._motions.busy:  # steps keep the speed at which they were pressed
            self._arm.jog(None)

    @request()
    def set_loop(self, loop: str) -> None:
        self._arm.set_loop(loop)

    @request("urgent")
    def inject(self, kind: str, joint: str) -> None:
        self._injected_at = self._arm.status.time
        self._arm.inject(kind, joint)
        standing, fault = self._display.boards["injected"], {"kind": kind, "joint": joint}
        if kind not in _PASSING and fault not in standing:
            self._display.post("injected", [*standing, fault])

    def notice_resets(self, ticks: Telemetry) -> None:
        """Another client's too ends what was injected."""
        if any(each.kind == "reset" and each.time > self._injected_at for each in ticks.events):
            self._display.post("injected", [])
