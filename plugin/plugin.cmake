# The Nav2 plugin, and the programs that test and time its bridge without Nav2.

add_library(bridge INTERFACE)
add_dependencies(bridge cargo_build)
target_compile_features(bridge INTERFACE cxx_std_17)
target_compile_options(bridge INTERFACE -O2 -Wall -Wextra)
target_include_directories(bridge SYSTEM INTERFACE "${cargo_target}/cxxbridge" plugin/bridge)
# The Rust library also holds the nodes. The linker drops their code and, as it comes last, the ROS libraries they call.
target_link_options(bridge INTERFACE LINKER:--gc-sections,--as-needed,--exclude-libs,ALL)
string(APPEND CMAKE_CXX_STANDARD_LIBRARIES " \"${bridge_library}\" -lpthread -ldl")
set_property(TARGET bridge PROPERTY INTERFACE_LINK_DEPENDS "${bridge_library}")

foreach(job test bench)
  add_executable(bridge_${job} EXCLUDE_FROM_ALL plugin/tests/${job}.cpp)
  target_link_libraries(bridge_${job} PRIVATE bridge)
endforeach()
add_custom_target(test_bridge COMMAND bridge_test USES_TERMINAL)

find_package(nav2_core QUIET)
if(NOT nav2_core_FOUND)
  message(STATUS "nav2_core was not found, so the Nav2 plugin is not built")
  return()
endif()
find_package(nav2_costmap_2d REQUIRED)
find_package(pluginlib REQUIRED)
find_package(visualization_msgs REQUIRED)

add_library(astar_planner_plugin SHARED plugin/astar_planner.cpp)
target_include_directories(astar_planner_plugin SYSTEM PRIVATE ${nav2_core_INCLUDE_DIRS})
target_link_libraries(astar_planner_plugin PRIVATE
  bridge ${nav2_core_TARGETS} nav2_costmap_2d::nav2_costmap_2d_core pluginlib::pluginlib ${visualization_msgs_TARGETS})
# Never unloaded: the server's node outlives its plugins, and still refers to their timers and publishers.
target_link_options(astar_planner_plugin PRIVATE LINKER:-z,nodelete)
install(TARGETS astar_planner_plugin DESTINATION lib)
pluginlib_export_plugin_description_file(nav2_core plugin/plugin.xml)
