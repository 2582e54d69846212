"""`arm bus`: setting up the servos of the feetech and dynamixel drivers."""

import sys
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from arm_bringup.cli.common import options
from arm_bringup.cli.common.output import ask, warn, write_arm_file, writing
from arm_bringup.cli.common.tables import columns
from arm_bringup.cli.common.typed import numbers
from arm_description.errors import ArmError

if TYPE_CHECKING:
    from arm_controller.hardware.servo_bus.bus import Bus

commands, group = typer.Typer(), typer.Typer(no_args_is_help=True)
commands.add_typer(
    group, name="bus", help="Set up Feetech or Dynamixel servos.", rich_help_panel="Set up"
)

Maker = Annotated[str, typer.Option("--hardware", metavar="NAME", help="feetech or dynamixel.")]
Port = Annotated[str, typer.Option(metavar="PATH", help="The serial port, such as /dev/ttyACM0.")]
BaudRate = Annotated[int, typer.Option(metavar="N", help="Of the bus.")]
LastId = Annotated[int, typer.Option(metavar="N", min=0, max=252, help="The highest id to try.")]
Timeout = Annotated[
    float, typer.Option(metavar="SECONDS", min=0.05, max=10, help="As in the driver's settings.")
]
_USUAL_RATE, _USUAL_LAST_ID, _USUAL_TIMEOUT = 1_000_000, 20, 0.1


@group.command()
def scan(
    hardware: Maker, port: Port, last_id: LastId = _USUAL_LAST_ID, timeout: Timeout = _USUAL_TIMEOUT
) -> None:
    """List the servos at every baud rate, with their load, heat and voltage. Nothing changes."""
    from arm_controller.hardware.servo_bus.discovery import TROUBLES, scan_all_rates

    head = ["Id", "Baud rate", "Model", "Count", "Torque", "Load %", "Heat °C", "Volts", "Alarms"]
    rows, troubles, ids = [], [], set()
    with _opened(hardware, port, _USUAL_RATE, timeout) as bus:
        for id_, presence in scan_all_rates(bus, last_id):
            ids.add(id_)
            if presence != "sound":
                troubles.append(f"id {id_} at {bus.baud_rate} baud: {TROUBLES[presence]}")
                continue
            try:
                servo = bus.identify(id_)
            except ArmError as error:
                troubles.append(str(error))
                continue
            state = "on" if servo.powered else "off", round(100 * servo.load), servo.temperature
            figures = id_, bus.baud_rate, servo.model, servo.count, *state, servo.voltage
            rows.append([*map(str, figures), ", ".join(servo.alarms) or "none"])
    if rows:
        print(columns([head, *sorted(rows, key=lambda row: int(row[0]))], ">><"))
    _warn_of_gaps(ids, "if a servo has it, check its cable, or give a longer `--timeout`")
    if troubles:
        raise ArmError("; ".join(troubles))


@group.command("set-id")
def set_id(
    new_id: Annotated[int, typer.Argument(metavar="ID", min=0, max=252)],
    hardware: Maker,
    port: Port,
    baud_rate: BaudRate = _USUAL_RATE,
    last_id: LastId = _USUAL_LAST_ID,
    timeout: Timeout = _USUAL_TIMEOUT,
) -> None:
    """Store an id and a baud rate in the one servo that is connected."""
    from arm_controller.hardware.servo_bus.discovery import scan_all_rates

    with _opened(hardware, port, baud_rate, timeout) as bus:
        found = [(*each, bus.baud_rate) for each in scan_all_rates(bus, last_id)]
        (old_id, presence, old_rate), *others = found
        if others or presence != "sound":
            raise ArmError("more than one servo answers; connect only the one that gets this id")
        bus.set_baud_rate(old_rate)
        servo = bus.identify(old_id)
        bus.put(servo, servo.torque_switch, 0)
        servo.rename(bus, new_id, baud_rate)
        print(f"The {bus.identify(new_id).model} with id {old_id} now has id {new_id}.")


@group.command()
def zero(
    arm: options.Arm,
    hardware: Maker,
    port: Port,
    output: Annotated[str, typer.Option(metavar="FILE", help="The settings to write or update.")],
    lerobot: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Take it all from LeRobot's calibration file."),
    ] = None,
    arm_output: Annotated[
        str | None,
        typer.Option(
            metavar="ARM.yaml", help="Also write the arm's file, with ranges that the servos cover."
        ),
    ] = None,
    baud_rate: BaudRate = _USUAL_RATE,
    last_id: LastId = _USUAL_LAST_ID,
    timeout: Timeout = _USUAL_TIMEOUT,
    base: options.Base = None,
    tip: options.Tip = None,
    prefix: options.Prefix = "",
    arg: options.XacroArgs = None,
) -> None:
    """Find each joint's servo, its direction and its zero, while you move the arm by hand."""
    from arm_controller.hardware.servo_bus import discovery, zeroing
    from arm_controller.hardware.servo_bus.joints import servo_joints
    from arm_controller.hardware.servo_bus.lerobot import read_calibration
    from arm_controller.hardware.servo_bus.ranges import NarrowRanges
    from arm_controller.hardware.servo_bus.settings import SettingsFile, outer_gears

    options.require_arm_file(arm_output, "--arm-output")
    if arm_output and Path(arm_output).resolve() == Path(output).resolve():
        raise typer.BadParameter("the settings go to that file", param_hint="--arm-output")
    model, file = options.load(arm, base, tip, prefix, arg), SettingsFile(Path(output))
    with _opened(hardware, port, baud_rate, timeout) as bus:
        if lerobot:
            joints, gripper = read_calibration(Path(lerobot), model, bus, file.gear)
            names = {own.id: name for name, own in joints.items()}
            names |= {gripper.id: "gripper"} if gripper else {}
            servos = discovery.find_servos(bus, names)
        else:
            servos = discovery.find_all(bus, last_id, len(model.joint_names))
            guide = zeroing.Zeroing(bus, servos, model, ask)
            if any(servo.powered for servo in servos):
                ask("Take the arm's weight, as its servos will let go.")
            for servo in servos:
                bus.put(servo, servo.torque_switch, 0)
            joints, gripper = guide.run(file.gear)
            for servo in zeroing.make_room(bus, servos, model, joints, gripper):
                print(f"Servo {servo.id} was set up anew, so that it can cover its joint's range.")
    with writing(output) as stream:
        stream.write(file.text(hardware, port, baud_rate, joints, gripper))
    rows = [
        [name, str(own.id), f"{own.zero:g}", "yes" if own.reverse else "no"]
        for name, own in joints.items()
    ]
    print(columns([["Joint", "Id", "Zero", "Reversed"], *rows]))
    print(f"Wrote {output}, with {f'the gripper on id {gripper.id}' if gripper else 'no gripper'}.")
    for name, gear in outer_gears(model).items():
        if not file.states_gear(name):
            warn(
                f"the drive of {name} has a gear of {gear:g}, but these settings take its servo to "
                f"turn it directly. If a belt or gears stand between them, add `gear: {gear:g}` to "
                f"{name} in {output}, and run this again. If not, add `gear: 1`."
            )

    by_id = {servo.id: servo for servo in servos}
    mounted = servo_joints(model, [by_id[own.id] for own in joints.values()], joints.values())
    narrow = NarrowRanges(model, mounted)
    if arm_output:
        write_arm_file(arm, arm_output, lambda old: narrow.keys(old.units), base, tip, arg)
        print(f"Wrote {arm_output}, with ranges that the servos cover.")
    elif narrow:
        raise ArmError(f"{narrow}. With `--arm-output ARM.yaml`, this command writes such a file.")


@group.command()
def release(
    hardware: Maker,
    port: Port,
    baud_rate: BaudRate = _USUAL_RATE,
    last_id: LastId = _USUAL_LAST_ID,
    timeout: Timeout = _USUAL_TIMEOUT,
) -> None:
    """Switch every servo off. THE ARM FALLS, so take its weight first."""
    from arm_controller.hardware.servo_bus.discovery import find_all

    with _opened(hardware, port, baud_rate, timeout) as bus:
        servos = find_all(bus, last_id, 1)
        for servo in servos:
            bus.put(servo, servo.torque_switch, 0)
    print(f"These servos are off: {', '.join(str(servo.id) for servo in servos)}.")
    _warn_of_gaps([servo.id for servo in servos], "a servo there may still be on")


@group.command()
def simulate(
    arm: options.Arm,
    port: Annotated[str, typer.Option(metavar="PATH", help="The serial port to make.")],
    servo: Annotated[
        str,
        typer.Option(metavar="MODEL", help="sts3215, scs0009, xl330-m288, xl430-w250, xm430-w350."),
    ] = "sts3215",
    new: Annotated[bool, typer.Option("--new", help="As they are sold: each has id 1.")] = False,
    gear: Annotated[
        list[str] | None,
        typer.Option(
            metavar="JOINT=RATIO",
            help="A belt or gears after that joint's servo. Repeat it for more.",
            callback=options.require_assignments,
        ),
    ] = None,
    base: options.Base = None,
    tip: options.Tip = None,
    prefix: options.Prefix = "",
    arg: options.XacroArgs = None,
) -> None:
    """Simulate an arm's servos behind a serial port, to rehearse on. What you type is your hand."""
    from arm_controller.hardware.servo_bus.settings import outer_gears
    from arm_controller.hardware.servo_bus.simulated.desk import WORDS, Desk

    model = options.load(arm, base, tip, prefix, arg)
    given = options.by_name(gear)
    gears = {name: numbers(text, "--gear", "RATIO")[0] for name, text in given.items()}
    desk = Desk(model, Path(port), servo, new=new, gears=gears)
    with closing(desk), suppress(KeyboardInterrupt):
        for name, ratio in outer_gears(model).items():
            if name not in gears:
                warn(f"the servo turns {name} directly; `--gear {name}={ratio:g}` adds a belt")
        print(*WORDS.values(), sep="\n")
        print(f"{len(desk.servos)} servos listen on {port}. Ctrl-C ends them.", flush=True)
        desk.serve(sys.stdin.fileno(), lambda text: print(text, flush=True))


@contextmanager
def _opened(maker: str, port: str, baud_rate: int, timeout: float) -> Iterator["Bus"]:
    from arm_controller.hardware.servo_bus.dynamixel import DynamixelHardware
    from arm_controller.hardware.servo_bus.feetech import FeetechHardware

    drivers = {each.bus_type.name: each for each in (FeetechHardware, DynamixelHardware)}
    if maker not in drivers:
        raise typer.BadParameter("choose feetech or dynamixel", param_hint="--hardware")
    with closing(drivers[maker].open_bus(port, baud_rate, timeout)) as bus:
        yield bus
    if bus.late:
        warn("some replies came late, so a servo may have been missed; give a longer `--timeout`")


def _warn_of_gaps(ids: Collection[int], advice: str) -> None:
    if gaps := ", ".join(str(id_) for id_ in range(1, max(ids)) if id_ not in ids):
        warn(f"no answer from id {gaps}; {advice}")
