project(arm_description NONE)
find_package(ament_cmake REQUIRED)

ament_python_install_package(${PROJECT_NAME})
install(DIRECTORY rviz urdf DESTINATION share/${PROJECT_NAME})

ament_package()
