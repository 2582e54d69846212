project(arm_interfaces)
find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)

set(dependencies action_msgs builtin_interfaces geometry_msgs sensor_msgs std_msgs trajectory_msgs)
foreach(package ${dependencies})
  find_package(${package} REQUIRED)
endforeach()

# ROS from wheels names Python include folders of the machine that built it, and CMake stops on
# those. The generator adds the right ones itself.
get_directory_property(imported IMPORTED_TARGETS)
list(FILTER imported INCLUDE REGEX "__rosidl_generator_py$")
set_property(TARGET ${imported} PROPERTY INTERFACE_INCLUDE_DIRECTORIES)

file(GLOB definitions CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
  msg/*.msg srv/*.srv action/*.action)
rosidl_generate_interfaces(${PROJECT_NAME} ${definitions} DEPENDENCIES ${dependencies})

ament_export_dependencies(rosidl_default_runtime)
ament_package()
