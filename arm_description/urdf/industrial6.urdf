<?xml version="1.0"?>
<robot name="industrial6">
  <link name="base_link">
    <visual>
      <origin xyz="0 0 0.008125" rpy="0 0 0"/>
      <geometry>
        <cylinder radius="0.1105" length="0.01625"/>
      </geometry>
      <material name="arm_graphite">
        <color rgba="0.24 0.26 0.29 1"/>
      </material>
    </visual>
    <visual>
      <origin xyz="0 0 0.075" rpy="0 0 0"/>
      <geometry>
        <cylinder radius="0.07475" length="0.15"/>
      </geometry>
      <material name="arm_graphite">
        <color rgba="0.24 0.26 0.29 1"/>
      </material>
    </visual>
    <collision>
      <origin xyz="0 0 0.008125" rpy="0 0 0"/>
      <geometry>
        <cylinder radius="0.1105" length="0.01625"/>
      </geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0.075" rpy="0 0 0"/>
      <geometry>
        <cylinder radius="0.07475" length="0.15"/>
      </geometry>
    </collision>
  </link>
  <joint name="base_link-base" type="fixed">
    <parent link="base_link"/>
    <child link="base"/>
    <origin xyz="0 0 0.3" rpy="0 0 0"/>
  </joint>
  <link name="base"/>
  <joint name="joint_1" type="revolute">
    <parent link="base_link"/>
    <child link="link_1"/>
    <origin xyz="0 0 0.3" rpy="0 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.96705972839036" upper="2.96705972839036" effort="304.8" velocity="3.49065850398866"/>
  </joint>
  <link name="link_1">
    <visual>
      <origin xyz="0 0 -0.145125" rpy="0 0 0"/>
      <geometry>
        <cylinder radius="0.0598" length="0.00975"/>
      </geometry>
      <material name="arm_steel">
        <color rgba="0.76 0.78 0.81 1"/>
      </material>
    </visual>
    <visual>
      <origin xyz="0 0 -0.070125" rpy="0 0 0"/>
      <geometry>
        <cylinder radius="0.06175" length="0.14025"/>
      </geometry>
      <material name="arm_paint">
        <color rgba="0.95 0.45 0.08 1"/>
      </material>
    </visual>
    <visual>
      <origin xyz="0.075 0 0" rpy="-3.141593 -1.570796 0"/>
      <geometry>
        <box size="0.08944 0.08385 0.15"/>
      </geometry>
      <material name="arm_paint">
        <color rgba="0.95 0.45 0.08 1"/>
      </material>
    </visual>
    <visual>
      <origin xyz="0 0 0" rpy="0 0 0"/>
      <geometry>
        <cylinder radius="0.065" length="0.10062"/>
      </geometry>
      <material name="arm_paint">
        <color rgba="0.95 0.45 0.08 1"/>
      </material>
    </visual>
    <collision>
      <origin xyz="0 0 -0.145125" rpy="0 0 0"/>
      <geometry>
        <cylinder radius="0.0598" length="0.00975"/>
      </geometry>
    </collision>
    <collision>
      <origin xyz="0 0 -0.070125" rpy="0 0 0"/>
      <geometry>
        <cylinder radius="0.06175" length="0.14025"/>
      </geometry>
    </collision>
    <collision>
      <origin xyz="0.075 0 0" rpy="-3.141593 -1.570796 0"/>
      <geometry>
        <box size="0.08944 0.08385 0.15"/>
      </geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0" rpy="0 0 0"/>
      <geometry>
        <cylinder radius="0.065" length="0.10062"/>
      </geometry>
    </collision>
    <inertial>
      <origin xyz="0.019851 0 -0.031461"/>
      <mass value="8"/>
      <inertia ixx="0.02778826" ixy="0" ixz="-0.00499631" iyy="0.03927609" iyz="0" izz="0.02567767"/>
    </inertial>
  </link>
  <joint name="joint_2" type="revolute">
    <parent link="link_1"/>
    <child link="link_2"/>
    <origin xyz="0.15 0 0" rpy="-1.5707963267949 -1.5707963267949 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-0.785398163397448" upper="2.61799387799149" effort="381" velocity="2.79252680319093"/>
  </joint>
  <link name="link_2">
    <visual>
      <origin xyz="0 0 0" rpy="0 0 1.570796"/>
      <geometry>
        <cylinder radius="0.0559" length="0.1118"/>
      </geometry>
      <material name="arm_paint">
        <color rgba="0.95 0.45 0.08 1"/>
      </material>
    </visual>
    <visual>
      <origin xyz="0 0 0" rpy="0 0 1.570796"/>
      <geometry>
        <cylinder radius="0.040248" length="0.12857"/>
      </geometry>
      <material name="arm_graphite">
        <color rgba="0.24 0.26 0.29 1"/>
      </material>
    </visual>
    <visual>
      <origin xyz="0.13 0 0" rpy="-3.141593 -1.570796 0"/>
      <geometry>
        <box size="0.076918 0.072111 0.26"/>
      </geometry>
      <material name="arm_paint">
        <color rgba="0.95 0.45 0.08 1"/>
      </material>
    </visual>
    <collision>
      <origin xyz="0 0 0" rpy="0 0 1.570796"/>
      <geometry>
        <cylinder radius="0.0559" length="0.1118"/>
      </geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0" rpy="0 0 1.570796"/>
      <geometry>
        <cylinder radius="0.040248" length="0.12857"/>
      </geometry>
    </collision>
    <collision>
      <origin xyz="0.13 0 0" rpy="-3.141593 -1.570796 0"/>
      <geometry>
        <box size="0.076918 0.072111 0.26"/>
      </geometry>
    </collision>
    <inertial>
      <origin xyz="0.058697 0 0"/>
      <mass value="4"/>
      <inertia ixx="0.00563916" ixy="0" ixz="0" iyy="0.03177185" iyz="0" izz="0.03050918"/>
    </inertial>
  </link>
  <joint name="joint_3" type="revolute">
    <parent link="link_2"/>
    <child link="link_3"/>
    <origin xyz="0.26 0 0" rpy="3.14159265358979 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-1.22173047639603" upper="3.31612557878923" effort="153.6" velocity="3.49065850398866"/>
  </joint>
  <link name="link_3">
    <visual>
      <origin xyz="0 0 0" rpy="0 0 -1.570796"/>
      <geometry>
        <cylinder radius="0.048074" length="0.096148"/>
      </geometry>
      <material name="arm_paint">
        <color rgba="0.95 0.45 0.08 1"/>
      </material>
    </visual>
    <visual>
      <origin xyz="0 0 0" rpy="0 0 -1.570796"/>
      <geometry>
        <cylinder radius="0.0346135" length="0.11057"/>
      </geometry>
      <material name="arm_graphite">
        <color rgba="0.24 0.26 0.29 1"/>
      </material>
    </visual>
    <visual>
      <origin xyz="-0.03 0 0" rpy="0 -1.570796 0"/>
      <geometry>
        <box size="0.06615 0.062015 0.06"/>
      </geometry>
      <material name="arm_paint">
        <color rgba="0.95 0.45 0.08 1"/>
      </material>
    </visual>
    <visual>
      <origin xyz="-0.06 0 0" rpy="-1.570796 1.570796 0"/>
      <geometry>
        <cylinder radius="0.047545" length="0.090956"/>
      </geometry>
      <material name="arm_paint">
        <color rgba="0.95 0.45 0.08 1"/>
      </material>
    </visual>
    <visual>
      <origin xyz="-0.06 -0.065 0" rpy="1.570796 1.570796 0"/>
      <geometry>
        <cylinder radius="0.035142" length="0.13"/>
      </geometry>
      <material name="arm_paint">
        <color rgba="0.95 0.45 0.08 1"/>
      </material>
    </visual>
    <collision>
      <origin xyz="0 0 0" rpy="0 0 -1.570796"/>
      <geometry>
        <cylinder radius="0.048074" length="0.096148"/>
      </geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0" rpy="0 0 -1.570796"/>
      <geometry>
        <cylinder radius="0.0346135" length="0.11057"/>
      </geometry>
    </collision>
    <collision>
      <origin xyz="-0.03 0 0" rpy="0 -1.570796 0"/>
      <geometry>
        <box size="0.06615 0.062015 0.06"/>
      </geometry>
    </collision>
    <collision>
      <origin xyz="-0.06 0 0" rpy="-1.570796 1.570796 0"/>
      <geometry>
        <cylinder radius="0.047545" length="0.090956"/>
      </geometry>
    </collision>
    <collision>
      <origin xyz="-0.06 -0.065 0" rpy="1.570796 1.570796 0"/>
      <geometry>
        <cylinder radius="0.035142" length="0.13"/>
      </geometry>
    </collision>
    <inertial>
      <origin xyz="-0.030431 -0.013058 0"/>
      <mass value="3"/>
      <inertia ixx="0.006019457" ixy="-0.001158314" ixz="0" iyy="0.00565484" iyz="0" izz="0.007916855"/>
    </inertial>
  </link>
  <joint name="joint_4" type="revolute">
    <parent link="link_3"/>
    <child link="link_4"/>
    <origin xyz="-0.06 0 0" rpy="-1.5707963267949 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-3.14159265358979" upper="3.14159265358979" effort="28.8" velocity="4.71238898038469"/>
  </joint>
  <link name="link_4">
    <visual>
      <origin xyz="0 0 -0.133101" rpy="3.141593 0 1.570796"/>
      <geometry>
        <cylinder radius="0.038036" length="0.006202"/>
      </geometry>
      <material name="arm_graphite">
        <color rgba="0.24 0.26 0.29 1"/>
      </material>
    </visual>
    <visual>
      <origin xyz="0 0 -0.198101" rpy="3.141593 0 1.570796"/>
      <geometry>
        <cylinder radius="0.0305945" length="0.123798"/>
      </geometry>
      <material name="arm_paint">
        <color rgba="0.95 0.45 0.08 1"/>
      </material>
    </visual>
    <collision>
      <origin xyz="0 0 -0.133101" rpy="3.141593 0 1.570796"/>
      <geometry>
        <cylinder radius="0.038036" length="0.006202"/>
      </geometry>
    </collision>
    <collision>
      <origin xyz="0 0 -0.198101" rpy="3.141593 0 1.570796"/>
      <geometry>
        <cylinder radius="0.0305945" length="0.123798"/>
      </geometry>
    </collision>
    <inertial>
      <origin xyz="0 0 -0.19343"/>
      <mass value="2"/>
      <inertia ixx="0.003421205" ixy="0" ixz="0" iyy="0.003421205" iyz="0" izz="0.000972714"/>
    </inertial>
  </link>
  <joint name="joint_5" type="revolute">
    <parent link="link_4"/>
    <child link="link_5"/>
    <origin xyz="0 0 -0.26" rpy="1.5707963267949 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.35619449019234" upper="2.35619449019234" effort="28.8" velocity="4.71238898038469"/>
  </joint>
  <link name="link_5">
    <visual>
      <origin xyz="0 0 0" rpy="0 0 -1.570796"/>
      <geometry>
        <cylinder radius="0.0355555" length="0.071111"/>
      </geometry>
      <material name="arm_paint">
        <color rgba="0.95 0.45 0.08 1"/>
      </material>
    </visual>
    <visual>
      <origin xyz="0 0 0" rpy="0 0 -1.570796"/>
      <geometry>
        <cylinder radius="0.0256" length="0.081778"/>
      </geometry>
      <material name="arm_graphite">
        <color rgba="0.24 0.26 0.29 1"/>
      </material>
    </visual>
    <visual>
      <origin xyz="0 -0.036 0" rpy="1.570796 1.570796 0"/>
      <geometry>
        <cylinder radius="0.025991" length="0.072"/>
      </geometry>
      <material name="arm_paint">
        <color rgba="0.95 0.45 0.08 1"/>
      </material>
    </visual>
    <collision>
      <origin xyz="0 0 0" rpy="0 0 -1.570796"/>
      <geometry>
        <cylinder radius="0.0355555" length="0.071111"/>
      </geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0" rpy="0 0 -1.570796"/>
      <geometry>
        <cylinder radius="0.0256" length="0.081778"/>
      </geometry>
    </collision>
    <collision>
      <origin xyz="0 -0.036 0" rpy="1.570796 1.570796 0"/>
      <geometry>
        <cylinder radius="0.025991" length="0.072"/>
      </geometry>
    </collision>
    <inertial>
      <origin xyz="0 -0.009114 0"/>
      <mass value="1"/>
      <inertia ixx="0.0009433578" ixy="0" ixz="0" iyy="0.0006317181" iyz="0" izz="0.0007843111"/>
    </inertial>
  </link>
  <joint name="joint_6" type="revolute">
    <parent link="link_5"/>
    <child link="link_6"/>
    <origin xyz="0 0 0" rpy="-1.5707963267949 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-6.10865238198015" upper="6.10865238198015" effort="19.2" velocity="6.98131700797732"/>
  </joint>
  <link name="link_6">
    <visual>
      <origin xyz="0 0 -0.072917" rpy="3.141593 0 1.570796"/>
      <geometry>
        <cylinder radius="0.0281315" length="0.001835"/>
      </geometry>
      <material name="arm_graphite">
        <color rgba="0.24 0.26 0.29 1"/>
      </material>
    </visual>
    <visual>
      <origin xyz="0 0 -0.081917" rpy="3.141593 0 1.570796"/>
      <geometry>
        <cylinder radius="0.0226275" length="0.016165"/>
      </geometry>
      <material name="arm_paint">
        <color rgba="0.95 0.45 0.08 1"/>
      </material>
    </visual>
    <collision>
      <origin xyz="0 0 -0.072917" rpy="3.141593 0 1.570796"/>
      <geometry>
        <cylinder radius="0.0281315" length="0.001835"/>
      </geometry>
    </collision>
    <collision>
      <origin xyz="0 0 -0.081917" rpy="3.141593 0 1.570796"/>
      <geometry>
        <cylinder radius="0.0226275" length="0.016165"/>
      </geometry>
    </collision>
    <inertial>
      <origin xyz="0 0 -0.080574"/>
      <mass value="0.5"/>
      <inertia ixx="8.3639e-05" ixy="0" ixz="0" iyy="8.3639e-05" iyz="0" izz="0.0001384251"/>
    </inertial>
  </link>
  <joint name="link_6-flange" type="fixed">
    <parent link="link_6"/>
    <child link="flange"/>
    <origin xyz="0 0 -0.09" rpy="0 1.5707963267949 0"/>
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
      <origin xyz="0 0 0.0225" rpy="0 0 0"/>
      <geometry>
        <box size="0.036 0.08 0.045"/>
      </geometry>
      <material name="arm_graphite">
        <color rgba="0.24 0.26 0.29 1"/>
      </material>
    </visual>
    <collision>
      <origin xyz="0 0 0.0225" rpy="0 0 0"/>
      <geometry>
        <box size="0.036 0.08 0.045"/>
      </geometry>
    </collision>
    <inertial>
      <origin xyz="0 0 0.0225"/>
      <mass value="0.45"/>
      <inertia ixx="0.0003159375" ixy="0" ixz="0" iyy="0.0001245375" iyz="0" izz="0.0002886"/>
    </inertial>
  </link>
  <joint name="gripper-tcp" type="fixed">
    <parent link="gripper"/>
    <child link="tcp"/>
    <origin xyz="0 0 0.1" rpy="0 0 0"/>
  </joint>
  <link name="tcp"/>
  <joint name="gripper_joint" type="prismatic">
    <parent link="gripper"/>
    <child link="finger_left"/>
    <origin xyz="0 0 0.045" rpy="0 0 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="0" upper="0.03" velocity="0.06" effort="40"/>
  </joint>
  <link name="finger_left">
    <visual>
      <origin xyz="0 0.0051 0.0325" rpy="0 0 0"/>
      <geometry>
        <box size="0.02 0.0098 0.065"/>
      </geometry>
      <material name="arm_steel">
        <color rgba="0.76 0.78 0.81 1"/>
      </material>
    </visual>
    <collision>
      <origin xyz="0 0.0051 0.0325" rpy="0 0 0"/>
      <geometry>
        <box size="0.02 0.0098 0.065"/>
      </geometry>
    </collision>
    <inertial>
      <origin xyz="0 0.0051 0.0325"/>
      <mass value="0.025"/>
      <inertia ixx="9.002167e-06" ixy="0" ixz="0" iyy="9.635417e-06" iyz="0" izz="1.033417e-06"/>
    </inertial>
  </link>
  <joint name="gripper_mimic_joint" type="prismatic">
    <parent link="gripper"/>
    <child link="finger_right"/>
    <origin xyz="0 0 0.045" rpy="0 0 0"/>
    <axis xyz="0 -1 0"/>
    <limit lower="0" upper="0.03" velocity="0.06" effort="40"/>
    <mimic joint="gripper_joint"/>
  </joint>
  <link name="finger_right">
    <visual>
      <origin xyz="0 -0.0051 0.0325" rpy="0 0 0"/>
      <geometry>
        <box size="0.02 0.0098 0.065"/>
      </geometry>
      <material name="arm_steel">
        <color rgba="0.76 0.78 0.81 1"/>
      </material>
    </visual>
    <collision>
      <origin xyz="0 -0.0051 0.0325" rpy="0 0 0"/>
      <geometry>
        <box size="0.02 0.0098 0.065"/>
      </geometry>
    </collision>
    <inertial>
      <origin xyz="0 -0.0051 0.0325"/>
      <mass value="0.025"/>
      <inertia ixx="9.002167e-06" ixy="0" ixz="0" iyy="9.635417e-06" iyz="0" izz="1.033417e-06"/>
    </inertial>
  </link>
</robot>
