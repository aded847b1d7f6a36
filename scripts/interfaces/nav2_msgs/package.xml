<?xml version="1.0"?>
<package format="3">
  <name>nav2_msgs</name>
  <version>0.0.0</version>
  <description>Stand-in for the part of nav2_msgs that astar_planner uses</description>
  <maintainer email="maintainers@example.invalid">The astar_planner project</maintainer>
  <license>Apache-2.0</license>
  <depend>action_msgs</depend>
  <depend>builtin_interfaces</depend>
  <depend>geometry_msgs</depend>
  <depend>nav_msgs</depend>
  <depend>std_msgs</depend>
  <member_of_group>rosidl_interface_packages</member_of_group>
</package>
