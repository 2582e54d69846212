"""Robot programs: read them, plan them, edit them and teach their points."""

from arm_description.model import DIGITAL_LINES
from arm_motion.programs.draft import Draft
from arm_motion.programs.errors import ProgramError
from arm_motion.programs.items import (
    Fail,
    Grip,
    Item,
    Logic,
    Message,
    Motion,
    SetOutput,
    SetPayload,
    Wait,
    WaitInput,
)
from arm_motion.programs.planning.dry_run import Playback, plan_program
from arm_motion.programs.planning.motions import StepNote
from arm_motion.programs.program import (
    Program,
    cell_programs,
    example_programs,
    load_program,
    parse_program,
)
from arm_motion.programs.schema import json_schema
from arm_motion.programs.step import Step

__all__ = [
    "DIGITAL_LINES",
    "Draft",
    "Fail",
    "Grip",
    "Item",
    "Logic",
    "Message",
    "Motion",
    "Playback",
    "Program",
    "ProgramError",
    "SetOutput",
    "SetPayload",
    "Step",
    "StepNote",
    "Wait",
    "WaitInput",
    "cell_programs",
    "example_programs",
    "json_schema",
    "load_program",
    "parse_program",
    "plan_program",
]
