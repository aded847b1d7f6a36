//! Nav2's parameter files.

use assert_cmd::Command;
use astar_planner::internals::nav2::*;
use astar_planner::internals::*;
use tempfile::NamedTempFile;

fn file(server: &str, costmap: &str) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    let yaml = format!(
        "planner_server: {{ros__parameters: {{{server}}}}}\n\
         global_costmap: {{global_costmap: {{ros__parameters: {{{costmap}}}}}}}"
    );
    std::fs::write(&file, yaml).unwrap();
    file
}

fn read(server: &str, costmap: &str) -> Result<Nav2Config, Nav2Error> {
    let file = ParameterFile::read(file(server, costmap).path()).unwrap();
    Nav2Config::read(&join_sections(file.for_node(SERVER_NODE), file.for_node(COSTMAP_NODE)))
}

#[test]
fn what_is_left_out_takes_nav2s_defaults() {
    let config = read("", "").unwrap();
    let expected = settings!(
        robot.robot_radius = 0.1,
        inflation.inflation_radius = 0.55,
        inflation.cost_scaling_factor = 10.0,
        inflation.track_unknown_space = false
    );
    assert_eq!((&config.robot, &config.inflation), (&expected.robot, &expected.inflation));
    assert_eq!(config.planners, [("GridBased".into(), expected.planning)]);
    assert!(config.planner("").is_some() && config.objections.is_empty() && config.ignored.is_empty());
}

#[test]
fn each_planner_has_its_own_settings_and_the_costmaps() {
    let config = read(
        "planner_plugins: [Near, Far], use_sim_time: True, Near: {plugin: nav2_smac_planner/SmacPlanner2D},
         Far: {plugin: 'nav2_navfn_planner::NavfnPlanner', tolerance: 2, use_astar: true, robot_radius: 9}",
        "footprint: '[[1, 1], [-1, 1], [0, -1]]', resolution: 0.05, plugins: [margin, map],
         map: {plugin: 'nav2_costmap_2d::StaticLayer', map_topic: floor},
         margin: {plugin: 'nav2_costmap_2d::InflationLayer', inflation_radius: 1.5}",
    )
    .unwrap();
    let of = |id| config.planner(id).map(|(_, planning)| planning.tolerance);
    assert_eq!([of("Near"), of("Far"), of("")], [Some(0.125), Some(2.0), None]);
    assert_eq!((config.inflation.inflation_radius, config.robot.outline().len()), (1.5, 3));
    assert_eq!(config.layers.map.topic, "floor");
    let smac = &config.planners[0].1;
    assert_eq!((smac.cost_travel_multiplier, smac.max_planning_time), (1.0, 2.0));
    assert_eq!(config.ignored, ["Far.robot_radius", "Far.use_astar", "global_costmap.resolution"]);
}

#[test]
fn what_cannot_be_honoured_is_named_by_its_key() {
    let cloud =
        "obstacle_layer: {plugin: nav2_costmap_2d/VoxelLayer, observation_sources: a b, b: {data_type: PointCloud2}}";
    let packed = "obstacle_layer: {observation_sources: a, a: {data_type: PointCloud2, transport_type: zstd}}";
    let looks_ahead = "filters: [slow], slow: {plugin: nav2_costmap_2d/SpeedFilter, filter_info_topic: a, enable_path_lookahead: true}";
    let binary = "filters: [slow], slow: {plugin: 'nav2_costmap_2d::BinaryFilter'}";
    for (server, costmap, key) in [
        (
            "GridBased: {plugin: nav2_smac_planner/SmacPlannerLattice, lattice_filepath: /no.json}",
            "",
            "GridBased.lattice_filepath /no.json",
        ),
        ("GridBased: {plugin: 'mine::Coverage'}", "", "GridBased.plugin is mine::Coverage"),
        ("costmap_update_timeout: .nan", "", "costmap_update_timeout must be"),
        ("", "rolling_window: true", "global_costmap.rolling_window"),
        ("", "trinary_costmap: false", "global_costmap.trinary_costmap"),
        ("", "plugins: [obstacle_layer]", "global_costmap.plugins must include"),
        ("", "plugins: [static_layer, static_layer]", "global_costmap.static_layer.plugin is a second"),
        (
            "",
            "obstacle_layer: {plugin: 'nav2_costmap_2d::VoxelLayer', mark_threshold: 1}",
            "global_costmap.obstacle_layer.mark_threshold",
        ),
        ("", "obstacle_layer: {combination_method: 0}", "global_costmap.obstacle_layer.combination_method"),
        ("", cloud, "global_costmap.obstacle_layer.b.data_type is PointCloud2"),
        ("", binary, "global_costmap.slow.plugin is nav2_costmap_2d::BinaryFilter"),
        ("", "obstacle_layer: {plugin: 'mine::ObstacleLayer'}", "global_costmap.obstacle_layer.plugin is mine"),
        ("", "static_layer: {footprint_clearing_enabled: true}", "global_costmap.static_layer.footprint_clearing"),
        ("", "static_layer: {map_topic: 'my map'}", "global_costmap.static_layer.map_topic"),
        ("", "inflation_layer: {custom_inscribed_radius: 0.1}", "global_costmap.inflation_layer.custom_inscribed"),
        ("", "inscribed_obstacle_cost_value: 50", "global_costmap.inscribed_obstacle_cost_value"),
        ("", "qos_overrides: {/scan: {subscription: {depth: 1}}}", "global_costmap.qos_overrides./scan"),
        ("", packed, "global_costmap.obstacle_layer.a.transport_type"),
        ("", looks_ahead, "global_costmap.slow.enable_path_lookahead"),
    ] {
        let objections = read(server, costmap).unwrap().objections;
        assert!(objections.len() == 1 && objections[0].starts_with(key), "{key}: {objections:?}");
    }
    for layer in [binary, cloud, looks_ahead] {
        assert!(read("", &layer.replace("plugin", "enabled: false, plugin")).unwrap().objections.is_empty());
    }
    let error = read("", "inflation_layer: {inflation_radius: -1}").unwrap_err().to_string();
    assert!(error.starts_with("global_costmap.inflation_layer.inflation_radius must be"), "{error}");
}

#[test]
fn the_command_line_plans_for_the_robot_of_a_nav2_file() {
    let status = |costmap| {
        let file = file("", costmap);
        Command::new(env!("CARGO_BIN_EXE_astar"))
            .args(["plan", "--params"])
            .arg(file.path())
            .output()
            .unwrap()
            .status
            .code()
    };
    let statuses = ["robot_radius: 0.2, rolling_window: true", "robot_radius: 3", "robot_radius: wide"].map(status);
    assert_eq!(statuses, [Some(0), Some(1), Some(2)]);
}

fn decide(server: &str, costmap: &str, wanted: Option<Host>) -> Decision {
    Decision::new(&sections_of(&ParameterFile::read(file(server, costmap).path()).unwrap()), wanted)
}

#[test]
fn a_file_gets_the_server_if_that_can_honour_it_and_else_the_plugin() {
    let (server, plugin) = (Some(Host::Server), Some(Host::Plugin));
    let car = "GridBased: {plugin: nav2_smac_planner/SmacPlannerLattice}";
    let map_last = "plugins: [obstacle_layer, static_layer, inflation_layer]";
    let placeholders = "filters: [k], k: {plugin: nav2_costmap_2d/KeepoutFilter, enabled: KEEPOUT_ZONE_ENABLED,
        filter_info_topic: <robot_namespace>/info}";
    for (planners, costmap, wanted, host, word) in [
        ("", "", None, server, "whole file"),
        ("", placeholders, None, server, "whole file"),
        ("", "", plugin, plugin, "asked"),
        ("", "rolling_window: true", None, plugin, "rolling_window"),
        ("", "rolling_window: true", server, None, "rolling_window"),
        ("", "footprint_padding: -0.01", None, plugin, "footprint_padding"),
        ("", "rolling_window: true, keepout_file: zones.yaml", None, None, "keepout_file"),
        ("", map_last, None, plugin, "order"),
        ("", map_last, server, server, "asked"),
        ("", &format!("{map_last}, use_maximum: true"), None, server, "whole file"),
        ("", "plugins: [static_layer, inflation_layer, obstacle_layer], use_maximum: true", None, plugin, "order"),
        ("GridBased: {tolerance: -1}", "", None, None, "GridBased.tolerance"),
        (car, "", None, server, "whole file"),
        (car, "", plugin, plugin, "asked"),
    ] {
        let decision = decide(planners, costmap, wanted);
        assert!(decision.host == host && decision.reason.contains(word), "{planners}{costmap}: {decision:?}");
    }
}

#[test]
fn the_plugin_takes_the_place_and_the_defaults_of_only_the_planners_that_it_can_replace() {
    let decision = decide(
        "planner_plugins: [Grid, Car], Car: {plugin: mine/Coverage, reverse_penalty: 0},
         Grid: {plugin: nav2_smac_planner/SmacPlanner2D, tolerance: 0.3, max_iterations: 9, minimum_turning_radius: 0.4}",
        "resolution: 0.1",
        None,
    );
    let overrides: Vec<_> = decision.overrides.iter().map(|(key, value)| format!("{key}={value}")).collect();
    let expected = [
        "Grid.cost_travel_multiplier=1.0",
        "Grid.max_planning_time=2.0",
        "Grid.minimum_turning_radius=0.0",
        "Grid.plugin=astar_planner::AStarPlanner",
    ];
    assert_eq!(overrides, expected);
    assert_eq!(decision.ignored, ["Grid.max_iterations", "Grid.minimum_turning_radius"]);
    assert!(decision.reason.ends_with("Car keeps its planner"), "{}", decision.reason);
}

#[test]
fn the_command_line_prints_the_choice() {
    let run = |server, costmap| {
        let file = file(server, costmap);
        let output = Command::new(env!("CARGO_BIN_EXE_astar")).arg("nav2").arg(file.path()).output().unwrap();
        (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
    };
    let printed = "server: it can honour the whole file\nno effect: global_costmap.resolution\n";
    assert_eq!(run("", "resolution: 0.1"), (0, printed.into()));
    let printed = "plugin: the server cannot honour this: global_costmap.rolling_window must be false\n";
    assert_eq!(run("", "rolling_window: true"), (0, printed.into()));
    assert_eq!([run("GridBased: {plugin: mine/Coverage}", "").0, run("[", "").0], [1, 2]);
}

#[test]
fn smacs_sections_give_its_drive_also_after_only_the_plugin_is_changed() {
    let folder = tempfile::tempdir().unwrap();
    let lattice = |model: &str| {
        let file = folder.path().join(model);
        let metadata = format!("\"motion_model\": \"{model}\",\n\t\t\"turning_radius\": 1");
        std::fs::write(
            &file,
            format!("{{\n\t\"lattice_metadata\": {{\n\t\t{metadata}\n\t}},\n\t\"primitives\": [\n\t\t[]\n\t]\n}}"),
        )
        .unwrap();
        format!("lattice_filepath: {}", file.display())
    };
    let (never, anywhere) = (Reversing::Never, Reversing::Anywhere);
    for (class, keys, drive) in [
        ("Hybrid", "angle_quantization_bins: 72".into(), (0.4, never, false)),
        ("Hybrid", "motion_model_for_search: REEDS_SHEPP, minimum_turning_radius: 1.5".into(), (1.5, anywhere, false)),
        ("Hybrid", "cost_penalty: 2.0, minimum_turning_radius: 0.0, reverse_penalty: 0.5".into(), (0.05, never, false)),
        ("Lattice", "allow_reverse_expansion: true".into(), (0.5, anywhere, false)),
        ("Lattice", lattice("ackermann"), (1.0, never, false)),
        ("Lattice", lattice("diff") + ", minimum_turning_radius: 0.4", (0.0, never, false)),
        ("Lattice", lattice("omni"), (0.0, never, true)),
    ] {
        for class in [&format!("nav2_smac_planner/SmacPlanner{class}"), "astar_planner/AStarPlanner"] {
            let file = file(&format!("GridBased: {{plugin: {class}, {keys}}}"), "");
            let config = Nav2Config::read(&sections_of(&ParameterFile::read(file.path()).unwrap())).unwrap();
            let planning = &config.planners[0].1;
            assert_eq!((planning.minimum_turning_radius, planning.reversing, planning.allow_sideways), drive, "{keys}");
            assert!(config.objections.is_empty() && planning.use_waypoint_orientations, "{:?}", config.objections);
        }
    }
    let decision = decide("GridBased: {plugin: nav2_smac_planner/SmacPlannerHybrid}", "rolling_window: true", None);
    assert_eq!(decision.overrides["GridBased.minimum_turning_radius"], Value::Double(0.4));
}
