# Every parameter of planner_node, at its default. Copy this file, change what differs for your
# robot, and pass it as params_file:=FILE. All can also be set while the node runs.
/**/astar_planner:
  ros__parameters:
    # The robot. Lengths are in metres.
    robot_radius: 0.22                      # 0 is a point
    footprint: "[]"                         # "[[x, y], ...]", in quotes; replaces the radius
    footprint_padding: 0.01
    robot_base_frame: base_link
    robot_pose_timeout: 1.0                 # seconds after which its last pose in TF is too old to plan from
    replan_distance: 0.5                    # how far it may be off its path before the node plans again

    # The map.
    map_file: ""                            # a map YAML file to publish; empty to wait for the map topic
    global_frame: map                       # the frame of map_file and of the demo map
    keepout_file: ""                        # a map YAML file whose occupied cells the robot stays out of
    lethal_cost_threshold: 65               # occupancy from which a cell is a wall

    # Unknown space.
    allow_unknown: true                     # paths may cross it, at the highest cost
    track_unknown_space: true               # false makes it free
    inflate_unknown: false                  # near a wall it takes the wall's graded cost
    inflate_around_unknown: false           # it is inflated as walls are

    # How far paths keep from walls.
    inflation_radius: 0.7                   # cells up to this far from a wall cost extra
    cost_scaling_factor: 3.0                # how fast that cost falls, per metre
    cost_travel_multiplier: 4.0             # its weight against distance; 0 gives the shortest path

    # Planning.
    tolerance: 0.5                          # how far a goal may move if the robot cannot stand on it
    minimum_turning_radius: 0.0             # of a car-like robot; 0 turns on the spot
    allow_sideways: false                   # an omnidirectional robot with a footprint may slide
    reversing: to_leave                     # or never, or anywhere; for a car or a robot with a footprint
    reverse_penalty: 2.0                    # how many times dearer a metre backwards is
    keep_side: none                         # or right, or left: the side of corridors to keep to
    zones_file: ""                          # a YAML file of keepout, avoid and one-way zones
    route_switch_margin: 0.05               # a replan changes route only for one this much cheaper
    smooth: true                            # false gives the centres of the route's cells
    use_final_approach_orientation: false   # the last pose faces along the path, not as the goal does
    use_waypoint_orientations: false        # waypoints are passed at their own headings
    max_planning_time: 5.0                  # seconds

    # The search.
    algorithm: astar                        # or cell by cell: classic, dijkstra, bfs, greedy, local
    connectivity: 8                         # 4 forbids diagonal steps
    heuristic: octile                       # for classic, greedy and local; or euclidean, manhattan, blend
    heuristic_weight: 1.0
    heuristic_blend: 0.5                    # Manhattan's share of blend
    shuffle_seed: 0                         # unless 0, bfs takes neighbours in random order
    replay_duration: 0.0                    # seconds over which the markers replay each search; 0 for no replay
