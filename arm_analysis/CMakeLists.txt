project(arm_analysis NONE)
find_package(ament_cmake REQUIRED)

ament_python_install_package(${PROJECT_NAME})
install(DIRECTORY ${ARM_PAGES}/${PROJECT_NAME} DESTINATION ${PYTHON_INSTALL_DIR})

ament_package()
