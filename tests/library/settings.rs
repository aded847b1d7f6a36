//! Settings by name, and parameter files.

use astar_planner::internals::*;

#[test]
fn every_setting_takes_its_own_value_and_its_text() {
    let mut settings = Settings::default();
    for setting in Settings::DESCRIPTORS {
        let value = settings.get(setting.name).unwrap();
        settings.set(setting.name, &value).unwrap();
        settings.set(setting.name, &Value::Text(value.to_string())).unwrap();
    }
    assert_eq!(settings, Settings::default());
}

#[test]
fn a_bad_value_is_refused_with_the_reason_and_changes_nothing() {
    let mut settings = Settings::default();
    for (name, value, reason) in [
        ("robot_radius", Value::Double(-1.0), "robot_radius must be a number from 0 to 50, not `-1.0`"),
        ("tolerance", Value::Double(f64::NAN), "not `NaN`"),
        ("tolerance", Value::Bool(true), "must be a number"),
        ("lethal_cost_threshold", Value::Double(6.5), "a whole number from 1 to 100"),
        ("connectivity", Value::Integer(6), "4 or 8"),
        ("smooth", "perhaps".into(), "true or false"),
        ("footprint", "[[0, 0], [1, 1]]".into(), "3 to 256 corners"),
        ("footprint", "[[0, 0], [1, 1], [.nan, 0]]".into(), "3 to 256 corners"),
        ("footprint", "[0, 0, 1, 0, 0, 1, 1]".into(), "3 to 256 corners"),
        ("radius", Value::Integer(1), "no setting `radius`"),
    ] {
        let error = settings.set(name, &value).unwrap_err().to_string();
        assert!(error.contains(reason), "{error}");
    }
    assert_eq!(settings, Settings::default());
}

fn read(text: &str) -> Result<ParameterFile, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    ParameterFile::read(file.path()).map_err(|error| error.to_string())
}

#[test]
fn sections_apply_by_name_namespace_and_wildcard() {
    let file = read(
        "/**: {ros__parameters: {a: 1, b: 1}}\n\
         robot: {node: {ros__parameters: {b: 2.5, nested: {c: [x, y]}}}}\n\
         /*/other: {ros__parameters: {a: true}}",
    )
    .unwrap();
    let seen = |node| file.for_node(node).iter().map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>();
    assert_eq!(seen("/robot/node"), ["a=1", "b=2.5", "nested.c=[x, y]"]);
    assert_eq!(seen("/node"), ["a=1", "b=1"]);
    assert_eq!(seen("/robot/other"), ["a=true", "b=1"]);
}

#[test]
fn repeated_sections_merge_and_the_last_value_wins() {
    let file = read("/**: {ros__parameters: &base {a: 1, b: 1, b: 2}}\n/**: {ros__parameters: {a: y, c: {<<: *base}}}");
    let seen: Vec<_> = file.unwrap().for_node("/node").iter().map(|(name, value)| format!("{name}={value}")).collect();
    assert_eq!(seen[..3], ["a=y", "b=2", "c.a=1"]);
}

#[test]
fn values_outside_a_section_are_an_error() {
    assert!(
        read("astar_planner:\n  robot_radius: 0.3").unwrap_err().contains("`astar_planner/robot_radius` is not under")
    );
}

#[test]
fn the_manual_lists_every_setting_with_its_default_and_range() {
    let rows = include_str!("../../docs/settings.md").lines().filter(|line| line.starts_with("| `"));
    let listed: Vec<Vec<_>> = rows
        .map(|row| row.split('|').skip(1).take(3).map(|field| field.trim().trim_matches('`').to_owned()).collect())
        .collect();
    let actual = Settings::DESCRIPTORS.iter().map(|setting| {
        let range = setting.range.as_ref().map(|range| format!("{} to {}", range.start(), range.end()));
        vec![
            setting.name.to_owned(),
            Settings::default().get(setting.name).unwrap().to_string(),
            range.unwrap_or_default(),
        ]
    });
    assert_eq!(listed, actual.collect::<Vec<_>>());
}
