"""How a method becomes something that a page can ask for."""

import time
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, Literal, NamedTuple, TypeVar

from pydantic import ConfigDict, ValidationError, validate_call

from arm_description.errors import ArmError

Method = TypeVar("Method", bound=Callable[..., Any])

# What is "urgent" is done side by side. Each other lane does one thing at a time, in order, and
# waits for no other: a long plan never holds up a jog.
Lane = Literal["urgent", "jog", "work", "solve", "bench", "runs"]


class Asked(NamedTuple):
    """When a request was made."""

    seen: float  # the last time on our clock that its page had heard of
    begun: float  # when it arrived, or once it has waited its turn, when that came
    superseded: bool = False  # another of its name is already in line behind it

    @property
    def delay(self) -> float:
        return self.begun - self.seen

    @property
    def age(self) -> float:
        return time.monotonic() - self.seen


#: Of the request that this thread is carrying out.
asked: ContextVar[Asked] = ContextVar("asked")


class Request(NamedTuple):
    checked: Callable[..., Any]
    lane: Lane
    anyone: bool  # or only the page that has control

    def __call__(self, arguments: dict[str, Any], when: Asked) -> Any:
        asked.set(when._replace(begun=time.monotonic()))
        try:
            return self.checked(**arguments)
        except ValidationError as error:
            first = error.errors()[0]
            raise ArmError(f"{'.'.join(map(str, first['loc'])):.80}: {first['msg']}") from None


def request(lane: Lane = "work", *, anyone: bool = False) -> Callable[[Method], Method]:
    """Offer a method under its name. Its annotations check what the page sends."""

    def mark(method: Method) -> Method:
        vars(method)["offered"] = lane, anyone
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
