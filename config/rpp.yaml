# What lets Nav2's Regulated Pure Pursuit controller follow a polygon's manoeuvres. Copy these keys into your Nav2
# parameter file, whose costmaps must both have a `footprint`.
planner_server:
  ros__parameters:
    GridBased:
      reversing: anywhere

controller_server:
  ros__parameters:
    FollowPath:
      plugin: nav2_regulated_pure_pursuit_controller::RegulatedPurePursuitController
      allow_reversing: true
      lookahead_dist: 0.3       # cut corners less; it must exceed the goal checker's xy_goal_tolerance
      desired_linear_vel: 0.3   # a second to the lookahead point
      max_allowed_time_to_collision_up_to_carrot: 0.3   # with more, it stops for walls that the path curves away from
