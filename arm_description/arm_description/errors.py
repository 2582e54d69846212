"""The errors that a user can cause, and so must be able to read."""


class ArmError(Exception):
    """Base of every refusal and fault. Its message is complete without a traceback."""


class DescriptionError(ArmError):
    """An arm or another file could not be understood. The message names the place and cause."""
