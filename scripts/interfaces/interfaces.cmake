# Builds every definition beside the including CMakeLists.txt, with the dependencies in its package.xml.
find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)

ament_package_xml()
foreach(dependency IN LISTS ${PROJECT_NAME}_BUILD_DEPENDS)
  find_package(${dependency} REQUIRED)
endforeach()

file(GLOB definitions RELATIVE "${PROJECT_SOURCE_DIR}" msg/*.msg srv/*.srv action/*.action)
rosidl_generate_interfaces(${PROJECT_NAME} ${definitions} DEPENDENCIES ${${PROJECT_NAME}_BUILD_DEPENDS})
ament_package()
