project(arm_bringup NONE)
find_package(ament_cmake REQUIRED)

ament_python_install_package(${PROJECT_NAME})
arm_install_program(arm arm_bringup.cli bin lib/${PROJECT_NAME})
arm_install_program(await_state arm_bringup.ros.await_state lib/${PROJECT_NAME})
arm_install_program(cartesian_path_node arm_bringup.ros.cartesian_path lib/${PROJECT_NAME})
arm_install_program(controller_node arm_bringup.ros.controller lib/${PROJECT_NAME})
arm_install_program(planning_scene_node arm_bringup.ros.planning_scene lib/${PROJECT_NAME})
arm_install_program(state_publisher arm_bringup.ros.state_publisher lib/${PROJECT_NAME})
install(DIRECTORY launch DESTINATION share/${PROJECT_NAME})

ament_package()
