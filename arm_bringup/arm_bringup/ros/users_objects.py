"""The objects that others have put in MoveIt's scene, as bodies for the controller."""

from collections.abc import Callable, Iterator

import numpy as np
from moveit_msgs.msg import CollisionObject, PlanningScene

from arm_bringup.ros.scene_objects import bodies_of
from arm_bringup.ros.surroundings import Surroundings
from arm_description.cell.bodies import Body
from arm_description.errors import ArmError, DescriptionError
from arm_kinematics.ros.cells import OURS

#: An object's id, and the link that it is attached to, if any.
Key = tuple[str, str]


class UsersObjects:
    """Fetching the scene's shapes fetches ours too, so they are taken from its news if possible."""

    def __init__(self, surroundings: Surroundings, warn: Callable[[str], object]) -> None:
        self._surroundings, self._warn = surroundings, warn
        self._known: dict[Key, tuple[CollisionObject, list[Body]]] = {}

    @property
    def bodies(self) -> list[Body]:
        return [body for _, bodies in self._known.values() for body in bodies]

    def learn(self, scene: PlanningScene) -> None:
        """Take in a scene, or a change to one, that has shapes."""
        for key, message in _theirs(scene):
            old = self._known.get(key)
            if message.operation == CollisionObject.ADD and not (old and old[0] == message):
                self._known[key] = message, self._read(message, key[1])

    def match(self, scene: PlanningScene) -> bool:
        """Forget what a whole scene does not name. Returns whether all that it names is known."""
        present = dict(_theirs(scene))
        self._known = {key: each for key, each in self._known.items() if key in present}
        return len(self._known) == len(present)

    def _read(self, message: CollisionObject, link: str) -> list[Body]:
        around = self._surroundings
        try:
            if link and link not in around.hand:
                raise DescriptionError(f"it is attached to {link}, which is not on the last joint")
            if (frame := around.links.get(message.header.frame_id or around.model.root)) is None:
                raise DescriptionError(f"{message.header.frame_id} is not a link of the arm")
            if link:
                frame = np.linalg.solve(around.links[around.model.tip], frame)
            return bodies_of(message, frame, held=bool(link))
        except ArmError as error:
            self._warn(f"the controller cannot keep out of {message.id}: {error}")
            return []


def _theirs(scene: PlanningScene) -> Iterator[tuple[Key, CollisionObject]]:
    attached = scene.robot_state.attached_collision_objects
    linked = [(each.object, each.link_name) for each in attached]
    for message, link in [*((each, "") for each in scene.world.collision_objects), *linked]:
        if not message.id.startswith(OURS):
            yield (message.id, link), message
