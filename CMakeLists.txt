# colcon does not look below a package.xml, so this package builds every arm_* package.
cmake_minimum_required(VERSION 3.20)
project(arm_stack)

# The first Python on the path, which is the venv's if one is active, and not the newest.
set(Python3_FIND_UNVERSIONED_NAMES FIRST)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

# Install `name` into each further folder given: it runs `module`'s main on this Python.
function(arm_install_program name module)
  set(program ${CMAKE_CURRENT_BINARY_DIR}/programs/${name})
  file(GENERATE OUTPUT ${program}
    CONTENT "#!${Python3_EXECUTABLE}\nfrom ${module} import main\n\nmain()\n"
    FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
  foreach(folder ${ARGN})
    install(PROGRAMS ${program} DESTINATION ${folder})
  endforeach()
endfunction()

# The pendant's page and the reports' script. Their packages install them from here.
set(ARM_PAGES ${CMAKE_CURRENT_BINARY_DIR}/pages)
file(GLOB_RECURSE page_sources CONFIGURE_DEPENDS web/charts/* web/pendant/* web/report/*)
add_custom_command(OUTPUT ${ARM_PAGES}/arm_pendant/static/index.html
  COMMAND Python3::Interpreter ${PROJECT_SOURCE_DIR}/web/build.py ${ARM_PAGES}
  DEPENDS ${page_sources} web/bundle.js web/package-lock.json)
add_custom_target(pages ALL DEPENDS ${ARM_PAGES}/arm_pendant/static/index.html)

# Before ament is loaded here, so that each package starts from a clean slate.
file(GLOB manifests CONFIGURE_DEPENDS arm_*/package.xml)
foreach(manifest ${manifests})
  cmake_path(GET manifest PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()

find_package(ament_cmake REQUIRED)
ament_export_dependencies(arm_interfaces)

if(BUILD_TESTING)
  file(GLOB tests RELATIVE ${PROJECT_SOURCE_DIR}/test test/*/test_*.py)
  list(TRANSFORM tests REPLACE "/.*" "")
  list(REMOVE_DUPLICATES tests)
  foreach(name ${tests})
    add_test(NAME ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
      COMMAND Python3::Interpreter -m pytest test/${name}
        --junit-xml=${AMENT_TEST_RESULTS_DIR}/${PROJECT_NAME}/${name}.xml)
  endforeach()
endif()

ament_package()
