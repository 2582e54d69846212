import pytest

from arm_description import load_arm
from arm_description.errors import DescriptionError
from arm_description.urdf import xacro_process
from support.urdfs import joint, write

OPEN = '<robot name="x" xmlns:xacro="http://www.ros.org/wiki/xacro">'
MACROS = f"""{OPEN}<xacro:macro name="limb" params="name parent length">
{joint("j${name}", "${parent}", "${name}", xyz="${length} 0 0")}
</xacro:macro></robot>"""
ARM = f"""{OPEN}<xacro:arg name="length" default="0.2"/>
<xacro:include filename="$(find limbs)/macros.xacro"/><link name="base"/>
${{xacro.message("macros may print")}}
<xacro:limb name="a" parent="base" length="0"/>
<xacro:limb name="b" parent="a" length="${{2 * $(arg length)}}"/></robot>"""


@pytest.fixture(autouse=True)
def neighbouring_package(tmp_path):
    write(tmp_path, "limbs/macros.xacro", MACROS)


def test_arguments_and_a_neighbouring_package_need_no_ros(load, tmp_path):
    assert load(ARM, "mine/arm.urdf.xacro").joint("jb").origin[0, 3] == 0.4
    settings = write(tmp_path, "mine/arm.yaml", "urdf: arm.urdf.xacro\nargs: {length: 0.3}")
    assert load_arm(settings).joint("jb").origin[0, 3] == 0.6
    assert load_arm(settings, args={"length": "0.5"}).joint("jb").origin[0, 3] == 1.0


@pytest.mark.parametrize(
    ("text", "args", "message"),
    [
        (ARM, {"lenght": "1"}, "no argument 'lenght'; did you mean 'length'"),
        (ARM.replace("find limbs", "find arms"), {}, "package 'arms' is not in the ament index"),
        (ARM.replace('"0"', '"${lenth}"'), {}, "name 'lenth' is not defined.*in macro limb"),
        (ARM.replace('"0"', '"far"'), {}, "arm.xacro: joint 'ja': <origin>: xyz must be"),
    ],
    ids=["argument", "package", "property", "result"],
)
def test_a_mistake_is_named(text, args, message, load):
    with pytest.raises(DescriptionError, match=message):
        load(text, "arm.xacro", args=args)


def test_macros_that_run_for_ever_are_stopped(load, monkeypatch):
    monkeypatch.setattr(xacro_process, "MAX_SECONDS", 0.5)
    macros = ['<xacro:macro name="m0"/>']
    macros += [
        f'<xacro:macro name="m{i + 1}">{f"<xacro:m{i}/>" * 9}</xacro:macro>' for i in range(12)
    ]
    with pytest.raises(DescriptionError, match=r"past the limit of 0\.5 s"):
        load(f"{OPEN}{''.join(macros)}<xacro:m12/></robot>", "arm.xacro")
