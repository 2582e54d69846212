"""How a method becomes something that a page can ask for."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple, TypeVar

from pydantic import ConfigDict, ValidationError, validate_call

from arm_description.errors import ArmError

Method = TypeVar("Method", bound=Callable[..., Any])

# Each lane does one thing at a time, in order, so a long plan never holds up a jog.
# What is "urgent" waits for nothing.
Lane = Literal["urgent", "jog", "work"]


class Request(NamedTuple):
    checked: Callable[..., Any]
    lane: Lane
    anyone: bool  # or only the page that has control
    moves: bool  # a stop makes it void while it waits

    def __call__(self, arguments: dict[str, Any]) -> Any:
        try:
            return self.checked(**arguments)
        except ValidationError as error:
            first = error.errors()[0]
            raise ArmError(f"{'.'.join(map(str, first['loc'])):.80}: {first['msg']}") from None


def request(
    lane: Lane = "work", *, anyone: bool = False, moves: bool = False
) -> Callable[[Method], Method]:
    """Offer a method under its name. Its annotations check what the page sends."""

    def mark(method: Method) -> Method:
        vars(method)["offered"] = lane, anyone, moves
        return method

    return mark


def requests_of(*owners: object) -> dict[str, Request]:
    check = validate_call(config=ConfigDict(allow_inf_nan=False))
    return {
        name: Request(check(getattr(owner, name)), *member.offered)
        for owner in owners
        for name, member in vars(type(owner)).items()
        if hasattr(member, "offered")
    }
