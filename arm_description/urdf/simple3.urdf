<?xml version="1.0"?>
<robot name="simple3">
  <link name="base_link">
    <visual>
      <origin xyz="0 0 0.003125" rpy="0 0 0"/>
      <geometry>
        <cylinder radius="0.0425" length="0.00625"/>
      </geometry>
      <material name="arm_graphite">
        <color rgba="0.24 0.26 0.29 1"/>
      </material>
    </visual>
    <visual>
      <origin xyz="0 0 0.01625" rpy="0 0 0"/>
      <geometry>
        <cylinder radius="0.02875" length="0.0325"/>
      </geometry>
      <material name="arm_graphite">
        <color rgba="0.24 0.26 0.29 1"/>
      </material>
    </visual>
    <collision>
      <origin xyz="0 0 0.003125" rpy="0 0 0"/>
      <geometry>
        <cylinder radius="0.0425" length="0.00625"/>
      </geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0.01625" rpy="0 0 0"/>
      <geometry>
        <cylinder radius="0.02875" length="0.0325"/>
      </geometry>
    </collision>
  </link>
  <joint name="base_link-base" type="fixed">
    <parent link="base_link"/>
    <child link="base"/>
    <origin xyz="0 0 0" rpy="0 0 0"/>
  </joint>
  <link name="base"/>
  <joint name="joint_1" type="revolute">
    <parent link="base_link"/>
    <child link="link_1"/>
    <origin xyz="0 0 0" rpy="0 0 1.5707963267949"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.96705972839036" upper="2.96705972839036" effort="0.432" velocity="2.0943951023932"/>
  </joint>
  <link name="link_1">
    <visual>
      <origin xyz="0 0 0.034375" rpy="0 0 -1.570796"/>
      <geometry>
        <cylinder radius="0.023" length="0.00375"/>
      </geometry>
      <material name="arm_steel">
        <color rgba="0.76 0.78 0.81 1"/>
      </material>
    </visual>
    <visual>
      <origin xyz="0 0 0.050625" rpy="0 0 -1.570796"/>
      <geometry>
        <cylinder radius="0.02375" length="0.02875"/>
      </geometry>
      <material name="arm_paint">
        <color rgba="0.95 0.45 0.08 1"/>
      </material>
    </visual>
    <collision>
      <origin xyz="0 0 0.034375" rpy="0 0 -1.570796"/>
      <geometry>
        <cylinder radius="0.023" length="0.00375"/>
      </geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0.050625" rpy="0 0 -1.570796"/>
      <geometry>
        <cylinder radius="0.02375" length="0.02875"/>
      </geometry>
    </collision>
    <inertial>
      <origin xyz="0 0 0.048854"/>
      <mass value="0.0858"/>
      <inertia ixx="1.949418e-05" ixy="0" ixz="0" iyy="1.949418e-05" iyz="0" izz="2.403433e-05"/>
    </inertial>
  </link>
  <joint name="joint_2" type="revolute">
    <parent link="link_1"/>
    <child link="link_2"/>
    <origin xyz="0 0 0.065" rpy="1.5707963267949 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-0.174532925199433" upper="2.35619449019234" effort="3.96" velocity="2.0943951023932"/>
  </joint>
  <link name="link_2">
    <visual>
      <origin xyz="0 0 0" rpy="0 0 0"/>
      <geometry>
        <cylinder radius="0.0215" length="0.043"/>
      </geometry>
      <material name="arm_paint">
        <color rgba="0.95 0.45 0.08 1"/>
      </material>
    </visual>
    <visual>
      <origin xyz="0 0 0" rpy="0 0 0"/>
      <geometry>
        <cylinder radius="0.01548" length="0.04945"/>
      </geometry>
      <material name="arm_graphite">
        <color rgba="0.24 0.26 0.29 1"/>
      </material>
    </visual>
    <visual>
      <origin xyz="0.1 0 0" rpy="-3.141593 -1.570796 0"/>
      <geometry>
        <box size="0.029584 0.027735 0.2"/>
      </geometry>
      <material name="arm_paint">
        <color rgba="0.95 0.45 0.08 1"/>
      </material>
    </visual>
    <collision>
      <origin xyz="0 0 0" rpy="0 0 0"/>
      <geometry>
        <cylinder radius="0.0215" length="0.043"/>
      </geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0" rpy="0 0 0"/>
      <geometry>
        <cylinder radius="0.01548" length="0.04945"/>
      </geometry>
    </collision>
    <collision>
      <origin xyz="0.1 0 0" rpy="-3.141593 -1.570796 0"/>
      <geometry>
        <box size="0.029584 0.027735 0.2"/>
      </geometry>
    </collision>
    <inertial>
      <origin xyz="0.062213 0 0"/>
      <mass value="0.396"/>
      <inertia ixx="7.3776e-05" ixy="0" ixz="0" iyy="0.00181013" iyz="0" izz="0.001796302"/>
    </inertial>
  </link>
  <joint name="joint_3" type="revolute">
    <parent link="link_2"/>
    <child link="link_3"/>
    <origin xyz="0.2 0 0" rpy="0 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.35619449019234" upper="2.35619449019234" effort="0.72" velocity="2.0943951023932"/>
  </joint>
  <link name="link_3">
    <visual>
      <origin xyz="0 0 0" rpy="0 0 0"/>
      <geometry>
        <cylinder radius="0.01849" length="0.03698"/>
      </geometry>
      <material name="arm_paint">
        <color rgba="0.95 0.45 0.08 1"/>
      </material>
    </visual>
    <visual>
      <origin xyz="0 0 0" rpy="0 0 0"/>
      <geometry>
        <cylinder radius="0.013313" length="0.042527"/>
      </geometry>
      <material name="arm_graphite">
        <color rgba="0.24 0.26 0.29 1"/>
      </material>
    </visual>
    <visual>
      <origin xyz="0.072615 0 0" rpy="-3.141593 -1.570796 0"/>
      <geometry>
        <box size="0.020354 0.019082 0.14523"/>
      </geometry>
      <material name="arm_paint">
        <color rgba="0.95 0.45 0.08 1"/>
      </material>
    </visual>
    <visual>
      <origin xyz="0.147615 0 0" rpy="-3.141593 -1.570796 0"/>
      <geometry>
        <cylinder radius="0.013516" length="0.00477"/>
      </geometry>
      <material name="arm_steel">
        <color rgba="0.76 0.78 0.81 1"/>
      </material>
    </visual>
    <collision>
      <origin xyz="0 0 0" rpy="0 0 0"/>
      <geometry>
        <cylinder radius="0.01849" length="0.03698"/>
      </geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0" rpy="0 0 0"/>
      <geometry>
        <cylinder radius="0.013313" length="0.042527"/>
      </geometry>
    </collision>
    <collision>
      <origin xyz="0.072615 0 0" rpy="-3.141593 -1.570796 0"/>
      <geometry>
        <box size="0.020354 0.019082 0.14523"/>
      </geometry>
    </collision>
    <collision>
      <origin xyz="0.147615 0 0" rpy="-3.141593 -1.570796 0"/>
      <geometry>
        <cylinder radius="0.013516" length="0.00477"/>
      </geometry>
    </collision>
    <inertial>
      <origin xyz="0.036723 0 0"/>
      <mass value="0.184"/>
      <inertia ixx="2.4697e-05" ixy="0" ixz="0" iyy="0.0004588467" iyz="0" izz="0.0004530104"/>
    </inertial>
  </link>
  <joint name="link_3-flange" type="fixed">
    <parent link="link_3"/>
    <child link="flange"/>
    <origin xyz="0.15 0 0" rpy="0 0 0"/>
  </joint>
  <link name="flange"/>
  <joint name="flange-tool0" type="fixed">
    <parent link="flange"/>
    <child link="tool0"/>
    <origin xyz="0 0 0" rpy="0 0 0"/>
  </joint>
  <link name="tool0"/>
</robot>
