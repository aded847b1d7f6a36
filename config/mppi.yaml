# What lets Nav2's MPPI controller follow a polygon's manoeuvres. Copy these keys into your Nav2 parameter file, whose
# costmaps must both have a `footprint`. The rest of the controller's section stays as in Nav2's own file.
planner_server:
  ros__parameters:
    GridBased:
      reversing: anywhere

controller_server:
  ros__parameters:
    FollowPath:
      plugin: nav2_mppi_controller::MPPIController
      enforce_path_inversion: true    # drive up to each change of gear
      CostCritic:
        consider_footprint: true
        cost_weight: 1.0              # with more, it stays in front of a narrow door
      PathAlignCritic:
        use_path_orientations: true
        offset_from_furthest: 6       # keep to the path when slow, too
      PathAngleCritic:
        mode: 2                       # the path's headings say which way to face
      PreferForwardCritic:
        enabled: false
