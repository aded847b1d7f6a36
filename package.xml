<?xml version="1.0"?>
<package format="3">
  <name>astar_planner</name>
  <version>0.2.0</version>
  <description>A fast, exact A* global planner for occupancy grids</description>
  <maintainer email="maintainers@example.invalid">The astar_planner project</maintainer>
  <license>Apache-2.0</license>

  <buildtool_depend>ament_cmake</buildtool_depend>
  <buildtool_depend>cargo</buildtool_depend>
  <build_depend>libclang-dev</build_depend>

  <depend>rcl</depend>
  <depend>rcl_action</depend>
  <depend>action_msgs</depend>
  <depend>bond</depend>
  <depend>diagnostic_msgs</depend>
  <depend>geometry_msgs</depend>
  <depend>lifecycle_msgs</depend>
  <depend>map_msgs</depend>
  <depend>nav2_msgs</depend>
  <depend>nav_msgs</depend>
  <depend>rcl_interfaces</depend>
  <depend>rosgraph_msgs</depend>
  <depend>sensor_msgs</depend>
  <depend>std_msgs</depend>
  <depend>std_srvs</depend>
  <depend>tf2_msgs</depend>
  <depend>visualization_msgs</depend>

  <!-- For the Nav2 plugin, which is left out where these are missing. -->
  <depend>nav2_core</depend>
  <depend>nav2_costmap_2d</depend>
  <depend>pluginlib</depend>

  <!-- The launch files use nav2_bringup and rviz2 where they are installed. Naming them here would bring Gazebo and
       RViz onto a robot. -->
  <exec_depend>ament_index_python</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>python3-yaml</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>ros2launch</exec_depend>

  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>
