cmake_minimum_required(VERSION 3.16)
project(astar_planner)

find_package(ament_cmake REQUIRED)

file(STRINGS Cargo.toml rust_needed REGEX "^rust-version")
string(REGEX MATCH "[0-9.]+" rust_needed "${rust_needed}")

# Looked up on every run, rustup's first, so that installing a newer Rust is all that it takes.
unset(CARGO CACHE)
find_program(CARGO cargo HINTS "$ENV{CARGO_HOME}/bin" "$ENV{HOME}/.cargo/bin")
execute_process(COMMAND "${CARGO}" --version OUTPUT_VARIABLE rust_found ERROR_QUIET)
string(REGEX MATCH "[0-9.]+" rust_found "${rust_found}")
if(NOT rust_found)
  set(rust_found "none")
endif()
if(rust_found VERSION_LESS rust_needed)
  message(FATAL_ERROR
    "astar_planner needs Rust ${rust_needed} or newer, and found ${rust_found}. Get it with\n"
    "  curl --proto '=https' --tlsv1.2 -sSf https://sh.rustup.rs | sh -s -- -y\n"
    "or, if you have rustup, with\n"
    "  rustup update stable\n")
endif()
get_filename_component(rust_folder "${CARGO}" DIRECTORY)

if(DEFINED ENV{CARGO_TARGET_DIR})
  get_filename_component(cargo_target "$ENV{CARGO_TARGET_DIR}" ABSOLUTE)
else()
  set(cargo_target "${PROJECT_BINARY_DIR}/cargo")
endif()

# r2r, on which the nodes are built, does not know Kilted. The plugin and the command line need no r2r.
if("$ENV{ROS_DISTRO}" STREQUAL "kilted")
  message(STATUS "The nodes cannot be built on Kilted, so this gives only the Nav2 plugin and `astar`")
  set(features cli)
else()
  set(features ros)
  install(PROGRAMS "${cargo_target}/release/planner_node" "${cargo_target}/release/planner_server"
    "${cargo_target}/release/ros_bench"
    DESTINATION lib/${PROJECT_NAME})
  install(PROGRAMS scripts/open_rviz.py DESTINATION lib/${PROJECT_NAME} RENAME open_rviz)
endif()

set(bridge_library "${cargo_target}/release/libastar_bridge.a")

# Always optimised, whatever the build type: colcon's default has none, and a planner without is no use.
add_custom_target(cargo_build ALL
  # Back in an environment that it has seen before, r2r would reuse its bindings but leave out simulated time.
  COMMAND sh -c "rm -f \"$0\"/release/build/r2r-*/out/*/done" "${cargo_target}"
  COMMAND "${CMAKE_COMMAND}" -E env "PATH=${rust_folder}:$ENV{PATH}"
    "${CARGO}" build --release --locked --workspace --exclude astar_python --features ${features}
    --target-dir "${cargo_target}"
  BYPRODUCTS "${bridge_library}"
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  USES_TERMINAL VERBATIM)

install(PROGRAMS "${cargo_target}/release/astar" DESTINATION bin)
install(DIRECTORY config launch DESTINATION share/${PROJECT_NAME} PATTERN __pycache__ EXCLUDE)

include(plugin/plugin.cmake)

ament_package()
