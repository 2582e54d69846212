<?xml version="1.0"?>
<robot name="desktop6">
  <link name="base_link">
    <visual>
      <origin xyz="0 0 0.003375" rpy="0 0 0"/>
      <geometry>
        <cylinder radius="0.0459" length="0.00675"/>
      </geometry>
      <material name="arm_graphite">
        <color rgba="0.24 0.26 0.29 1"/>
      </material>
    </visual>
    <visual>
      <origin xyz="0 0 0.025" rpy="0 0 0"/>
      <geometry>
        <cylinder radius="0.03105" length="0.05"/>
      </geometry>
      <material name="arm_graphite">
        <color rgba="0.24 0.26 0.29 1"/>
      </material>
    </visual>
    <collision>
      <origin xyz="0 0 0.003375" rpy="0 0 0"/>
      <geometry>
        <cylinder radius="0.0459" length="0.00675"/>
      </geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0.025" rpy="0 0 0"/>
      <geometry>
        <cylinder radius="0.03105" length="0.05"/>
      </geometry>
    </collision>
  </link>
  <joint name="base_link-base" type="fixed">
    <parent link="base_link"/>
    <child link="base"/>
    <origin xyz="0 0 0.1" rpy="3.14159265358979 0 0"/>
  </joint>
  <link name="base"/>
  <joint name="joint_1" type="revolute">
    <parent link="base_link"/>
    <child link="link_1"/>
    <origin xyz="0 0 0.1" rpy="3.14159265358979 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.96705972839036" upper="2.96705972839036" effort="0.468" velocity="2.0943951023932"/>
  </joint>
  <link name="link_1">
    <visual>
      <origin xyz="0 0 0.047975" rpy="3.141593 0 0"/>
      <geometry>
        <cylinder radius="0.02484" length="0.00405"/>
      </geometry>
      <material name="arm_steel">
        <color rgba="0.76 0.78 0.81 1"/>
      </material>
    </visual>
    <visual>
      <origin xyz="0 0 0.022975" rpy="3.141593 0 0"/>
      <geometry>
        <cylinder radius="0.02565" length="0.04595"/>
      </geometry>
      <material name="arm_paint">
        <color rgba="0.95 0.45 0.08 1"/>
      </material>
    </visual>
    <collision>
      <origin xyz="0 0 0.047975" rpy="3.141593 0 0"/>
      <geometry>
        <cylinder radius="0.02484" length="0.00405"/>
      </geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0.022975" rpy="3.141593 0 0"/>
      <geometry>
        <cylinder radius="0.02565" length="0.04595"/>
      </geometry>
    </collision>
    <inertial>
      <origin xyz="0 0 0.024884"/>
      <mass value="0.154"/>
      <inertia ixx="5.704098e-05" ixy="0" ixz="0" iyy="5.704098e-05" iyz="0" izz="5.04196e-05"/>
    </inertial>
  </link>
  <joint name="joint_2" type="revolute">
    <parent link="link_1"/>
    <child link="link_2"/>
    <origin xyz="0 0 0" rpy="1.5707963267949 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-3.14159265358979" upper="0.785398163397448" effort="3.96" velocity="2.0943951023932"/>
  </joint>
  <link name="link_2">
    <visual>
      <origin xyz="0 0 0" rpy="0 0 0"/>
      <geometry>
        <cylinder radius="0.02322" length="0.04644"/>
      </geometry>
      <material name="arm_paint">
        <color rgba="0.95 0.45 0.08 1"/>
      </material>
    </visual>
    <visual>
      <origin xyz="0 0 0" rpy="0 0 0"/>
      <geometry>
        <cylinder radius="0.0167185" length="0.053406"/>
      </geometry>
      <material name="arm_graphite">
        <color rgba="0.24 0.26 0.29 1"/>
      </material>
    </visual>
    <visual>
      <origin xyz="0.053 0 0" rpy="-3.141593 -1.570796 0"/>
      <geometry>
        <box size="0.031951 0.029954 0.106"/>
      </geometry>
      <material name="arm_paint">
        <color rgba="0.95 0.45 0.08 1"/>
      </material>
    </visual>
    <collision>
      <origin xyz="0 0 0" rpy="0 0 0"/>
      <geometry>
        <cylinder radius="0.02322" length="0.04644"/>
      </geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0" rpy="0 0 0"/>
      <geometry>
        <cylinder radius="0.0167185" length="0.053406"/>
      </geometry>
    </collision>
    <collision>
      <origin xyz="0.053 0 0" rpy="-3.141593 -1.570796 0"/>
      <geometry>
        <box size="0.031951 0.029954 0.106"/>
      </geometry>
    </collision>
    <inertial>
      <origin xyz="0.023685 0 0"/>
      <mass value="0.341"/>
      <inertia ixx="8.31886e-05" ixy="0" ixz="0" iyy="0.0004512488" iyz="0" izz="0.0004325485"/>
    </inertial>
  </link>
  <joint name="joint_3" type="revolute">
    <parent link="link_2"/>
    <child link="link_3"/>
    <origin xyz="0.106 0 0" rpy="0 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.35619449019234" upper="0.785398163397448" effort="1.62" velocity="2.0943951023932"/>
  </joint>
  <link name="link_3">
    <visual>
      <origin xyz="0 0 0" rpy="0 0 0"/>
      <geometry>
        <cylinder radius="0.019969" length="0.039938"/>
      </geometry>
      <material name="arm_paint">
        <color rgba="0.95 0.45 0.08 1"/>
      </material>
    </visual>
    <visual>
      <origin xyz="0 0 0" rpy="0 0 0"/>
      <geometry>
        <cylinder radius="0.014378" length="0.045929"/>
      </geometry>
      <material name="arm_graphite">
        <color rgba="0.24 0.26 0.29 1"/>
      </material>
    </visual>
    <visual>
      <origin xyz="0 0.0305 0" rpy="-1.570796 0 0"/>
      <geometry>
        <cylinder radius="0.0145975" length="0.061"/>
      </geometry>
      <material name="arm_paint">
        <color rgba="0.95 0.45 0.08 1"/>
      </material>
    </visual>
    <collision>
      <origin xyz="0 0 0" rpy="0 0 0"/>
      <geometry>
        <cylinder radius="0.019969" length="0.039938"/>
      </geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0" rpy="0 0 0"/>
      <geometry>
        <cylinder radius="0.014378" length="0.045929"/>
      </geometry>
    </collision>
    <collision>
      <origin xyz="0 0.0305 0" rpy="-1.570796 0 0"/>
      <geometry>
        <cylinder radius="0.0145975" length="0.061"/>
      </geometry>
    </collision>
    <inertial>
      <origin xyz="0 0.010319 0"/>
      <mass value="0.181"/>
      <inertia ixx="8.757235e-05" ixy="0" ixz="0" iyy="3.415291e-05" iyz="0" izz="7.952745e-05"/>
    </inertial>
  </link>
  <joint name="joint_4" type="revolute">
    <parent link="link_3"/>
    <child link="link_4"/>
    <origin xyz="0 0.122 0" rpy="-1.5707963267949 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.79252680319093" upper="2.79252680319093" effort="0.3315" velocity="3.14159265358979"/>
  </joint>
  <link name="link_4">
    <visual>
      <origin xyz="0 0 -0.059712" rpy="0 0 0"/>
      <geometry>
        <cylinder radius="0.0157995" length="0.002576"/>
      </geometry>
      <material name="arm_graphite">
        <color rgba="0.24 0.26 0.29 1"/>
      </material>
    </visual>
    <visual>
      <origin xyz="0 0 -0.029212" rpy="0 0 0"/>
      <geometry>
        <cylinder radius="0.0127085" length="0.058424"/>
      </geometry>
      <material name="arm_paint">
        <color rgba="0.95 0.45 0.08 1"/>
      </material>
    </visual>
    <collision>
      <origin xyz="0 0 -0.059712" rpy="0 0 0"/>
      <geometry>
        <cylinder radius="0.0157995" length="0.002576"/>
      </geometry>
    </collision>
    <collision>
      <origin xyz="0 0 -0.029212" rpy="0 0 0"/>
      <geometry>
        <cylinder radius="0.0127085" length="0.058424"/>
      </geometry>
    </collision>
    <inertial>
      <origin xyz="0 0 -0.031158"/>
      <mass value="0.0475"/>
      <inertia ixx="1.727483e-05" ixy="0" ixz="0" iyy="1.727483e-05" iyz="0" izz="3.96924e-06"/>
    </inertial>
  </link>
  <joint name="joint_5" type="revolute">
    <parent link="link_4"/>
    <child link="link_5"/>
    <origin xyz="0 0 0" rpy="1.5707963267949 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-1.5707963267949" upper="1.5707963267949" effort="0.357" velocity="3.14159265358979"/>
  </joint>
  <link name="link_5">
    <visual>
      <origin xyz="0 0 0" rpy="0 0 0"/>
      <geometry>
        <cylinder radius="0.014769" length="0.029538"/>
      </geometry>
      <material name="arm_paint">
        <color rgba="0.95 0.45 0.08 1"/>
      </material>
    </visual>
    <visual>
      <origin xyz="0 0 0" rpy="0 0 0"/>
      <geometry>
        <cylinder radius="0.010634" length="0.033969"/>
      </geometry>
      <material name="arm_graphite">
        <color rgba="0.24 0.26 0.29 1"/>
      </material>
    </visual>
    <visual>
      <origin xyz="0 0.02 0" rpy="-1.570796 0 0"/>
      <geometry>
        <cylinder radius="0.0107965" length="0.04"/>
      </geometry>
      <material name="arm_paint">
        <color rgba="0.95 0.45 0.08 1"/>
      </material>
    </visual>
    <collision>
      <origin xyz="0 0 0" rpy="0 0 0"/>
      <geometry>
        <cylinder radius="0.014769" length="0.029538"/>
      </geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0" rpy="0 0 0"/>
      <geometry>
        <cylinder radius="0.010634" length="0.033969"/>
      </geometry>
    </collision>
    <collision>
      <origin xyz="0 0.02 0" rpy="-1.570796 0 0"/>
      <geometry>
        <cylinder radius="0.0107965" length="0.04"/>
      </geometry>
    </collision>
    <inertial>
      <origin xyz="0 0.006239 0"/>
      <mass value="0.0704"/>
      <inertia ixx="1.572464e-05" ixy="0" ixz="0" iyy="7.39254e-06" iyz="0" izz="1.394473e-05"/>
    </inertial>
  </link>
  <joint name="joint_6" type="revolute">
    <parent link="link_5"/>
    <child link="link_6"/>
    <origin xyz="0 0 0" rpy="-1.5707963267949 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-6.28318530717959" upper="6.28318530717959" effort="0.03825" velocity="3.14159265358979"/>
  </joint>
  <link name="link_6">
    <visual>
      <origin xyz="0 0 0.040381" rpy="0 0 0"/>
      <geometry>
        <cylinder radius="0.0116855" length="0.000762"/>
      </geometry>
      <material name="arm_graphite">
        <color rgba="0.24 0.26 0.29 1"/>
      </material>
    </visual>
    <visual>
      <origin xyz="0 0 0.045381" rpy="0 0 0"/>
      <geometry>
        <cylinder radius="0.009399" length="0.009238"/>
      </geometry>
      <material name="arm_paint">
        <color rgba="0.95 0.45 0.08 1"/>
      </material>
    </visual>
    <collision>
      <origin xyz="0 0 0.040381" rpy="0 0 0"/>
      <geometry>
        <cylinder radius="0.0116855" length="0.000762"/>
      </geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0.045381" rpy="0 0 0"/>
      <geometry>
        <cylinder radius="0.009399" length="0.009238"/>
      </geometry>
    </collision>
    <inertial>
      <origin xyz="0 0 0.044816"/>
      <mass value="0.00434"/>
      <inertia ixx="1.40048e-07" ixy="0" ixz="0" iyy="1.40048e-07" iyz="0" izz="2.035356e-07"/>
    </inertial>
  </link>
  <joint name="link_6-flange" type="fixed">
    <parent link="link_6"/>
    <child link="flange"/>
    <origin xyz="0 0 0.05" rpy="-3.14159265358979 -1.5707963267949 0"/>
  </joint>
  <link name="flange"/>
  <joint name="flange-tool0" type="fixed">
    <parent link="flange"/>
    <child link="tool0"/>
    <origin xyz="0 0 0" rpy="-3.14159265358979 -1.5707963267949 0"/>
  </joint>
  <link name="tool0"/>
  <joint name="flange-gripper" type="fixed">
    <parent link="flange"/>
    <child link="gripper"/>
    <origin xyz="0 0 0" rpy="-3.14159265358979 -1.5707963267949 0"/>
  </joint>
  <link name="gripper">
    <visual>
      <origin xyz="0 0 0.009" rpy="0 0 0"/>
      <geometry>
        <box size="0.0144 0.032 0.018"/>
      </geometry>
      <material name="arm_graphite">
        <color rgba="0.24 0.26 0.29 1"/>
      </material>
    </visual>
    <collision>
      <origin xyz="0 0 0.009" rpy="0 0 0"/>
      <geometry>
        <box size="0.0144 0.032 0.018"/>
      </geometry>
    </collision>
    <inertial>
      <origin xyz="0 0 0.009"/>
      <mass value="0.045"/>
      <inertia ixx="5.055e-06" ixy="0" ixz="0" iyy="1.9926e-06" iyz="0" izz="4.6176e-06"/>
    </inertial>
  </link>
  <joint name="gripper-tcp" type="fixed">
    <parent link="gripper"/>
    <child link="tcp"/>
    <origin xyz="0 0 0.04" rpy="0 0 0"/>
  </joint>
  <link name="tcp"/>
  <joint name="gripper_joint" type="prismatic">
    <parent link="gripper"/>
    <child link="finger_left"/>
    <origin xyz="0 0 0.018" rpy="0 0 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="0" upper="0.012" velocity="0.024" effort="4"/>
  </joint>
  <link name="finger_left">
    <visual>
      <origin xyz="0 0.00204 0.013" rpy="0 0 0"/>
      <geometry>
        <box size="0.008 0.00392 0.026"/>
      </geometry>
      <material name="arm_steel">
        <color rgba="0.76 0.78 0.81 1"/>
      </material>
    </visual>
    <collision>
      <origin xyz="0 0.00204 0.013" rpy="0 0 0"/>
      <geometry>
        <box size="0.008 0.00392 0.026"/>
      </geometry>
    </collision>
    <inertial>
      <origin xyz="0 0.00204 0.013"/>
      <mass value="0.0025"/>
      <inertia ixx="1.440347e-07" ixy="0" ixz="0" iyy="1.541667e-07" iyz="0" izz="1.65347e-08"/>
    </inertial>
  </link>
  <joint name="gripper_mimic_joint" type="prismatic">
    <parent link="gripper"/>
    <child link="finger_right"/>
    <origin xyz="0 0 0.018" rpy="0 0 0"/>
    <axis xyz="0 -1 0"/>
    <limit lower="0" upper="0.012" velocity="0.024" effort="4"/>
    <mimic joint="gripper_joint"/>
  </joint>
  <link name="finger_right">
    <visual>
      <origin xyz="0 -0.00204 0.013" rpy="0 0 0"/>
      <geometry>
        <box size="0.008 0.00392 0.026"/>
      </geometry>
      <material name="arm_steel">
        <color rgba="0.76 0.78 0.81 1"/>
      </material>
    </visual>
    <collision>
      <origin xyz="0 -0.00204 0.013" rpy="0 0 0"/>
      <geometry>
        <box size="0.008 0.00392 0.026"/>
      </geometry>
    </collision>
    <inertial>
      <origin xyz="0 -0.00204 0.013"/>
      <mass value="0.0025"/>
      <inertia ixx="1.440347e-07" ixy="0" ixz="0" iyy="1.541667e-07" iyz="0" izz="1.65347e-08"/>
    </inertial>
  </link>
</robot>
