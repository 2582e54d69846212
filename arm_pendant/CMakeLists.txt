project(arm_pendant NONE)
find_package(ament_cmake REQUIRED)

ament_python_install_package(${PROJECT_NAME})
arm_install_program(pendant_node arm_pendant.ros.node lib/${PROJECT_NAME})

ament_package()
