<?xml version="1.0"?>
<package format="3">
  <name>arm_bringup</name>
  <version>0.1.0</version>
  <description>Launch files and the arm command.</description>
  <maintainer email="maintainers@arm-stack.invalid">Arm Stack maintainers</maintainer>
  <license>Apache-2.0</license>

  <buildtool_depend>ament_cmake</buildtool_depend>
  <buildtool_depend>ament_cmake_python</buildtool_depend>

  <exec_depend>ament_index_python</exec_depend>
  <exec_depend>arm_analysis</exec_depend>
  <exec_depend>arm_controller</exec_depend>
  <exec_depend>arm_description</exec_depend>
  <exec_depend>arm_interfaces</exec_depend>
  <exec_depend>arm_kinematics</exec_depend>
  <exec_depend>arm_motion</exec_depend>
  <exec_depend>arm_moveit_config</exec_depend>
  <exec_depend>arm_pendant</exec_depend>
  <exec_depend>builtin_interfaces</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>joint_state_publisher_gui</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>moveit_configs_utils</exec_depend>
  <exec_depend>moveit_msgs</exec_depend>
  <exec_depend>python3-scipy</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>robot_state_publisher</exec_depend>
  <exec_depend>ros2launch</exec_depend>
  <exec_depend>rviz2</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>shape_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>tf2_msgs</exec_depend>

  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>
