<library path="astar_planner_plugin">
  <class type="astar_planner::AStarPlanner" base_class_type="nav2_core::GlobalPlanner">
    <description>A fast, exact A* global planner with smooth paths, which says why when there is none.</description>
  </class>
</library>
