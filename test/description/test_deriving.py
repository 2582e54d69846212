"""A derived arm file is the same arm at another place, but for the keys that were given."""

import numpy as np
import pytest

from arm_description import load_arm
from arm_description.files.editing.deriving import derive_arm_file

FILES = {
    "short.yaml": "URDF: ../source/plain.urdf  # mine\r\nsrdf: false\r\n",
    "inches.yaml": "units: {length: in, angle: rad}\nurdf: plain.urdf\ntcp: {xyz: [0, 0, 2]}\n"
    "Joints: {joint_1: &slow {speed: 0.5}, joint_2: *slow}\n",
    "wide.yaml": "urdf: plain.urdf\n",
    "cell.yaml": "units: {length: m, angle: deg}\narm: inches.yaml\nframes: {a: {xyz: [1, 0, 0]}}",
}


@pytest.mark.parametrize("name", ["simple3", "plain.urdf", *FILES])
def test_only_the_given_keys_change(name, tmp_path):
    source, target = tmp_path / "source", tmp_path / "deep" / "er" / "new.yaml"
    for folder in (source, target.parent):
        folder.mkdir(parents=True)
    for file, text in {"plain.urdf": load_arm("simple3").urdf, **FILES}.items():
        (source / file).write_text(text, "utf-16" if file == "wide.yaml" else "utf-8")
    arm = name if name == "simple3" else source / name

    def keys(file):
        return {("joints", "joint_1", "range"): np.array([-1, 0.25]) / file.units.radians}

    target.write_text(text := derive_arm_file(arm, target, keys))
    old, new = load_arm(arm), load_arm(target)
    assert new.upper == pytest.approx([0.25, *old.upper[1:]])
    assert (new.name, new.tip, new.joint_names) == (old.name, old.tip, old.joint_names)
    assert np.allclose([j.origin for j in new.joints], [j.origin for j in old.joints])
    assert str(tmp_path) not in text
    assert ("#" in text) == (name in ("simple3", "short.yaml"))
