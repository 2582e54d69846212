project(arm_analysis NONE)
find_package(ament_cmake REQUIRED)

ament_python_install_package(${PROJECT_NAME})

ament_package()
