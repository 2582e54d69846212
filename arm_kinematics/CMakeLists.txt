project(arm_kinematics NONE)
find_package(ament_cmake REQUIRED)

ament_python_install_package(${PROJECT_NAME})
arm_install_program(kinematics_node arm_kinematics.ros.node lib/${PROJECT_NAME})

ament_package()
