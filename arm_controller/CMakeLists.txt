project(arm_controller NONE)
find_package(ament_cmake REQUIRED)

ament_python_install_package(${PROJECT_NAME})
arm_install_program(controller_node arm_controller.ros.node lib/${PROJECT_NAME})
arm_install_program(marker_node arm_controller.ros.dragging.node lib/${PROJECT_NAME})

ament_package()
