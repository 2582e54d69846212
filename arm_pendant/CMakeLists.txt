project(arm_pendant NONE)
find_package(ament_cmake REQUIRED)

ament_python_install_package(${PROJECT_NAME})
install(DIRECTORY ${ARM_PAGES}/${PROJECT_NAME} DESTINATION ${PYTHON_INSTALL_DIR})
arm_install_program(pendant_node arm_pendant.ros.node lib/${PROJECT_NAME})

ament_package()
