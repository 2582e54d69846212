"""A simulated stepper board, with its outputs wired to its inputs.

    python -m stepper_driver.board [PORT [MOTORS]]

SIGUSR1 stalls its third motor.
"""

import signal
import socket
import sys
from contextlib import suppress

from stepper_driver import protocol
from stepper_driver.protocol import Frame

WATCHDOG = 1.0  # s without a command, after which the motors go off
TOP_RATE, HOMING_RATE = 400_000, 4_000  # steps/s


class Board:
    """It wakes up with its counters at zero, wherever the motors stand."""

    def __init__(self, motors: int) -> None:
        self.steps = [0] * motors
        self.switches = [-200 * (n + 1) for n in range(motors)]  # in counted steps
        self.powered = self.homed = self.homing = self.released = False
        self.stalled = 0

    def obey(self, command: Frame, elapsed: float) -> Frame:
        if command.flags & protocol.CLEAR_ALARM:
            self.stalled = 0
        asked = bool(command.flags & protocol.POWER)
        # Once it has gone off by itself, it stays off until the driver has let go of POWER.
        self.released = not asked or (self.released and not self.stalled)
        self.switch(asked and self.released)
        began, self.homing = not self.homing, bool(command.flags & protocol.HOME)
        if self.powered and self.homing:
            self.home(began, elapsed)
        elif self.powered and self.homed and command.flags & protocol.FOLLOW:
            self.run(list(command.steps), TOP_RATE * elapsed)
        flags = protocol.POWERED * self.powered | protocol.HOMED * self.homed
        return Frame(command.time, flags, command.lines, self.stalled, tuple(self.steps))

    def home(self, began: bool, elapsed: float) -> None:
        if began:
            self.homed = False
        elif not self.homed:
            self.run(self.switches, HOMING_RATE * elapsed)
            if self.steps == self.switches:
                self.steps, self.switches = [0] * len(self.steps), [0] * len(self.steps)
                self.homed = True

    def run(self, targets: list[int], most: float) -> None:
        reach = round(most) + 1
        pairs = zip(self.steps, targets, strict=True)
        self.steps = [min(max(target, now - reach), now + reach) for now, target in pairs]

    def switch(self, on: bool) -> None:
        if on != self.powered:
            self.powered = on
            print("motors", "on" if on else "off", flush=True)


def serve(port: int = 9750, motors: int = 6) -> None:
    board, last = Board(motors), 0.0
    signal.signal(signal.SIGUSR1, lambda *_: setattr(board, "stalled", 1 << 2))
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as wire:
        wire.bind(("127.0.0.1", port))
        wire.settimeout(WATCHDOG)
        print(f"The board listens on port {wire.getsockname()[1]}.", flush=True)
        while True:
            try:
                data, sender = wire.recvfrom(1024)
            except TimeoutError:
                board.released = False
                board.switch(False)
                continue
            command = Frame.unpack(data, motors)
            elapsed, last = min(max(command.time - last, 0.005), 0.1), command.time
            wire.sendto(board.obey(command, elapsed).pack(), sender)


if __name__ == "__main__":
    if not all(word.isdecimal() for word in sys.argv[1:]):
        sys.exit(__doc__)
    with suppress(KeyboardInterrupt):
        serve(*map(int, sys.argv[1:]))
