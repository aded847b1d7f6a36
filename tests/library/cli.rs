//! The `astar` command as a real process.

use serde_json::Value;
use tempfile::TempDir;

use crate::map_files;
use crate::support::{assert_close, door};

pub struct Run {
    pub status: i32,
    pub out: String,
    pub log: String,
}

impl Run {
    pub fn json(&self) -> Vec<Value> {
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

/// A scratch folder that holds `map.yaml`: a wall with a door that the default robot just fits.
pub struct Folder(pub TempDir);

impl Folder {
    pub fn new() -> Self {
        let folder = TempDir::new().unwrap();
        map_files::save(&door(9), folder.path());
        Self(folder)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.0.path().join(name), contents).unwrap();
    }

    pub fn image(&self, name: &str) -> image::DynamicImage {
        image::open(self.0.path().join(name)).unwrap()
    }

    pub fn astar(&self, arguments: &str) -> Run {
        let mut command = assert_cmd::Command::new(env!("CARGO_BIN_EXE_astar"));
        let output = command.current_dir(&self.0).args(arguments.split_whitespace()).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run { status: output.status.code().unwrap(), out: text(output.stdout), log: text(output.stderr) }
    }
}

const THROUGH_DOOR: &str = "plan map.yaml --start 1,1 --goal 4,1,-2";

#[test]
fn with_no_arguments_it_plans_the_demo() {
    let run = Folder::new().astar("plan");
    assert_eq!((run.status, run.log.as_str()), (0, ""));
    let length = run.out.strip_prefix("Path found: ").and_then(|rest| rest.split(' ').next()?.parse::<f64>().ok());
    assert!(length.is_some_and(|length| (24.5..25.5).contains(&length)), "{}", run.out);
}

#[test]
fn json_has_the_documented_fields_and_repeats_exactly() {
    let folder = Folder::new();
    let [first, second] = [0; 2].map(|_| folder.astar(&format!("{THROUGH_DOOR} --via 1,4 --json")).json().remove(0));
    let keys: Vec<_> = first.as_object().unwrap().keys().collect();
    assert_eq!(keys, ["clearance", "grid_cost", "length", "notes", "ok", "planning_ms", "poses"]);
    assert_eq!(first["poses"].as_array().unwrap().last().unwrap(), &serde_json::json!([4.0, 1.0, -2.0]));
    assert_close(first["clearance"].as_f64().unwrap(), 0.24, 0.015);
    assert!(first["length"].as_f64().unwrap() > 7.0);
    assert_eq!(first["poses"], second["poses"]);
}

#[test]
fn a_failure_exits_with_1_and_explains_itself() {
    let run = Folder::new().astar(&format!("{THROUGH_DOOR} --robot-radius 0.3 --json"));
    let answer = &run.json()[0];
    assert_eq!((run.status, &answer["ok"], &answer["error"]), (1, &false.into(), &"no_valid_path".into()));
    assert!(answer["message"].as_str().unwrap().contains("narrows to 0.50 m at (2.53, 2.53); the robot needs 0.61 m"));
    assert_eq!(Folder::new().astar("plan --goal -1,-1 --json").json()[0]["error"], "goal_outside_map");
}

#[test]
fn bad_input_exits_with_2_and_names_the_cause() {
    let folder = Folder::new();
    folder.write("other.yaml", "amcl: {ros__parameters: {alpha1: 0.2}}");
    for (arguments, cause) in [
        ("plan gone.yaml --start 1,1 --goal 2,2", "gone.yaml: No such file"),
        ("plan map.yaml --start 1,1", "needs both --start and --goal"),
        ("plan --goal nan,1", "finite numbers"),
        ("plan --goal 1", "finite numbers"),
        ("plan --robot-radius -1", "robot_radius must be a number from 0"),
        ("plan --footprint [[1,1],[-1,-1],[1,-1],[-1,1]]", "whose sides do not cross"),
        ("plan --params other.yaml", "no parameters for"),
        ("costmap --out gone/costs.png", "cannot write gone/costs.png"),
    ] {
        let run = folder.astar(arguments);
        assert!(run.status == 2 && run.out.is_empty() && run.log.contains(cause), "{arguments}: {}", run.log);
    }
}

#[test]
fn odd_input_does_not_pass_in_silence() {
    let folder = Folder::new();
    assert!(folder.astar("plan --goal 9,9,90").log.starts_with("warn: yaws are radians"));
    folder.write(
        "fine.yaml",
        "{image: map.png, resolution: 0.01, origin: [0, 0, 0], negate: 0, occupied_thresh: 0.65, free_thresh: 0.2}",
    );
    let run = folder
        .astar("plan fine.yaml --start 0.1,0.1 --goal 0.2,0.2 --footprint [[20,0.1],[-20,0.1],[-20,-0.1],[20,-0.1]]");
    assert!(run.status == 2 && run.out.contains("the limit is 1024"), "{}", run.out);
}

#[test]
fn flags_override_the_parameter_file() {
    let folder = Folder::new();
    folder.write(
        "wide.yaml",
        "robot1:\n  astar_planner:\n    ros__parameters: {robot_radius: 1, global_frame: map, radios: 2}",
    );
    let run = folder.astar(&format!("{THROUGH_DOOR} --params wide.yaml"));
    assert_eq!((run.status, run.log.as_str()), (1, "warn: there is no setting `radios`, so it has no effect here\n"));
    assert_eq!(folder.astar(&format!("{THROUGH_DOOR} --params wide.yaml --robot-radius 0.2")).status, 0);
}

#[test]
fn the_savers_grey_is_mentioned_once() {
    let folder = Folder::new();
    folder.write("grey.pgm", "P2 2 1 255 205 205");
    folder.write(
        "grey.yaml",
        "{image: grey.pgm, resolution: 1, origin: [0, 0, 0], negate: 0, occupied_thresh: 0.65, free_thresh: 0.25}",
    );
    let log = folder.astar("costmap grey.yaml --out costs.png").log;
    assert!(log.lines().count() == 1 && log.contains("read as unknown"), "{log}");
    assert_eq!(folder.image("costs.png").as_bytes(), [255, 255]);
}

#[test]
fn queries_are_answered_in_order_however_the_file_was_saved() {
    let folder = Folder::new();
    for csv in [
        "start_x,start_y,goal_x,goal_y\n1,1,1,2.5\n1,1,-9,1\n",
        "\u{feff}\"Start X\",\"Start Y\",\"Goal X\",\"Goal Y\"\r\n1, 1, 1, 2.5,\r\n,,,\r\n1,1,\u{2212}9,1",
        "My trips\n\nname;goal_y;goal_x;start_y;start_x\na;2,5;1;1;1\n# far\nb;1;-9;1;1\n",
        "start_x\tstart_y\tgoal_x\tgoal_y\n1\t1\t1\t25e-1\n1\t1\t-9\t1\n",
    ] {
        folder.write("queries.csv", csv);
        let run = folder.astar("plan map.yaml --queries queries.csv");
        let answers = run.json();
        assert_eq!((run.status, answers.len()), (0, 2), "{csv}: {}", run.log);
        assert_close(answers[0]["length"].as_f64().unwrap(), 1.5, 1e-6);
        assert_eq!(answers[1]["error"], "goal_outside_map");
    }
}

#[test]
fn a_doubtful_query_file_is_refused_by_line() {
    let folder = Folder::new();
    for (rows, cause) in [
        ("1,1,2,2\n1,1,2,x", "line 3: goal_y"),
        ("1,5,1,5,2,5,2,5", "line 2: 8 values"),
        ("1,1,2", "goal_y is missing"),
        ("#N/A,1,2,2", "not `#N/A`"),
        ("1,1,2,2\n# far,\"off\n1,1,3,3", "line 3: a `\"` is not closed"),
    ] {
        folder.write("queries.csv", format!("start_x,start_y,goal_x,goal_y\n{rows}"));
        let run = folder.astar("plan --queries queries.csv");
        assert!(run.status == 2 && run.out.is_empty() && run.log.contains(cause), "{}", run.log);
    }
}

#[test]
fn a_stray_quote_in_an_ignored_column_loses_no_row() {
    let folder = Folder::new();
    let run = |header: &str, notes: [&str; 3]| {
        let rows = notes.map(|note| format!("1.1,1.1,1.1,2,{note}\n")).concat();
        folder.write("queries.csv", format!("start_x,start_y,goal_x,goal_y,{header}\n{rows}"));
        folder.astar("plan --queries queries.csv")
    };
    for notes in [["a 30\" door", "b", "c"], ["\"two\nlines, 1, 2\"", "b", "c"], ["a", "b", "\"c"]] {
        assert_eq!(run("note", notes).json().len(), 3, "{notes:?}");
    }
    for (header, notes, line) in
        [("note", ["a", "\"b", "c"], 3), ("note", ["\"a", "b\"", "c"], 2), ("\"note", ["a", "b", "c"], 1)]
    {
        let run = run(header, notes);
        assert!(run.status == 2 && run.log.contains(&format!("line {line}: a `\"`")), "{notes:?}: {}", run.log);
    }
}

#[test]
fn no_output_overwrites_an_input() {
    let folder = Folder::new();
    folder.write("robot.yaml", "astar_planner: {ros__parameters: {robot_radius: 0.2}}");
    folder.write("zones.yaml", "zones: [{kind: keepout, polygon: [[0, 0], [1, 0], [1, 1]]}]");
    std::fs::hard_link(folder.0.path().join("map.png"), folder.0.path().join("link.png")).unwrap();
    let inputs =
        || ["map.png", "map.yaml", "robot.yaml"].map(|name| std::fs::read(folder.0.path().join(name)).unwrap());
    let before = inputs();
    for arguments in [
        &format!("{THROUGH_DOOR} --picture ./map.png"),
        &format!("{THROUGH_DOOR} --animation map.yaml"),
        "compare map.yaml --start 1,1 --goal 4,1 --picture link.png",
        "costmap map.yaml --out map.png",
        "costmap --keepout-file map.yaml --out map.png",
        "costmap --params robot.yaml --out robot.yaml",
        "costmap --zones-file zones.yaml --out zones.yaml",
    ] {
        let run = folder.astar(arguments);
        assert!(run.status == 2 && run.log.contains("would be overwritten"), "{arguments}: {}", run.log);
    }
    assert_eq!(inputs(), before);
    assert_eq!([0; 2].map(|_| folder.astar("costmap map.yaml --out costs.png").status), [0; 2]);
}

const ISLANDS: &str = "type octile\nheight 1\nwidth 5\nmap\n..@..\n";

fn scenario(rows: &[(u8, &str)]) -> String {
    let row = |(goal, length): &(u8, &str)| format!("0\tislands.map\t5\t1\t0\t0\t{goal}\t0\t{length}\n");
    format!("version 1\n{}", rows.iter().map(row).collect::<Vec<_>>().concat())
}

#[test]
fn a_closed_pipe_changes_neither_the_status_nor_the_files() {
    let folder = Folder::new();
    folder.write("islands.map", ISLANDS);
    folder.write("wrong.scen", scenario(&[(1, "2")]));
    // Enough to overflow the buffer before the picture is drawn.
    let long = format!("{THROUGH_DOOR} --json --picture long.png{}", " --via 1,4 --via 1,1".repeat(20));
    for (arguments, status) in [
        (format!("{THROUGH_DOOR} --robot-radius 0.3"), 1),
        ("compare --goal -1,-1".into(), 1),
        ("scenario wrong.scen".into(), 1),
        (long, 0),
    ] {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_astar"));
        let (_, closed) = std::io::pipe().unwrap();
        let output = command.current_dir(&folder.0).args(arguments.split(' ')).stdout(closed).output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(status), Vec::new()), "{arguments}");
    }
    assert!(folder.image("long.png").width() > 0);
}

#[test]
fn a_scenarios_pair_without_a_route_agrees_with_no_path() {
    let folder = Folder::new();
    folder.write("islands.map", ISLANDS);
    folder.write("right.scen", scenario(&[(4, "0"), (4, "-1"), (2, "0"), (0, "0"), (1, "1")]));
    folder.write("wrong.scen", scenario(&[(1, "0"), (4, "4"), (9, "0")]));
    let [right, wrong] = ["right", "wrong"].map(|name| folder.astar(&format!("scenario {name}.scen")));
    assert!(right.status == 0 && right.out.starts_with("5 of 5"), "{}{}", right.out, right.log);
    assert!(wrong.status == 1 && wrong.out.contains("0 of 3"), "{}{}", wrong.out, wrong.log);
}

#[test]
fn the_costmap_image_is_the_way_up_that_the_maps_is() {
    let folder = Folder::new();
    assert_eq!(folder.astar("costmap map.yaml --out costs.png").status, 0);
    let (map, costs) = (folder.image("map.png").into_luma8(), folder.image("costs.png").into_luma8());
    assert!(map.iter().zip(costs.iter()).all(|(&grey, &cost)| (grey == 0) == (cost == 254)));
}

#[test]
fn pictures_show_the_search_and_the_path_or_the_tightest_point() {
    let folder = Folder::new();
    let (red, yellow, cyan, magenta) = ([230, 0, 0], [255, 236, 110], [0, 235, 245], [235, 0, 200]);
    for (flags, expected) in [("", [true, true, true, false]), ("--robot-radius 0.3", [false, true, false, true])] {
        folder.astar(&format!("{THROUGH_DOOR} --picture plan.png {flags}"));
        let picture = folder.image("plan.png").into_rgb8();
        let above_legend = || picture.pixels().take((picture.width() * (picture.height() - 100)) as usize);
        assert_eq!([red, yellow, cyan, magenta].map(|colour| above_legend().any(|pixel| pixel.0 == colour)), expected);
    }
}
