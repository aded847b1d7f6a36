<?xml version="1.0"?>
<package format="3">
  <name>map_msgs</name>
  <version>0.0.0</version>
  <description>Stand-in for the part of map_msgs that astar_planner uses</description>
  <maintainer email="maintainers@example.invalid">The astar_planner project</maintainer>
  <license>Apache-2.0</license>
  <depend>std_msgs</depend>
  <member_of_group>rosidl_interface_packages</member_of_group>
</package>
