//! A flag for every setting, and `--params`.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use clap::{Arg, ArgMatches, Args, Command, FromArgMatches, value_parser};

use crate::settings::nav2::{self, COSTMAP_NODE, Nav2Config, SERVER_NODE};
use crate::settings::{ParameterFile, Settings, SettingsError, Value};

const HEADING: &str = "Settings";
const PARAMS: &str = "params";
const NODE: &str = "astar_planner";
/// Parameters of the node that mean nothing on the command line.
const NODE_ONLY: [&str; 6] =
    ["map_file", "global_frame", "robot_base_frame", "robot_pose_timeout", "replay_duration", "use_sim_time"];

/// The settings as the command line gave them.
#[derive(Default)]
pub struct SettingFlags {
    file: Option<PathBuf>,
    flags: Vec<(&'static str, String)>,
}

impl SettingFlags {
    /// These settings, overridden by the file and then by the flags.
    pub fn resolve(&self, mut settings: Settings) -> Result<Settings> {
        if let Some(path) = &self.file {
            apply_file(&ParameterFile::read(path)?, &mut settings).with_context(|| path.display().to_string())?;
        }
        for (name, text) in &self.flags {
            settings.set(name, &Value::Text(text.clone()))?;
        }
        Ok(settings)
    }
}

fn apply_file(file: &ParameterFile, settings: &mut Settings) -> Result<()> {
    // A node may be in any namespace.
    let section = |node: &str| file.section_names().find(|name| name.ends_with(&format!("/{node}")));
    let of = |node: &str| file.for_node(&section(node).unwrap_or(node.into()));
    if section(NODE).is_none() && section(SERVER_NODE).or(section(COSTMAP_NODE)).is_some() {
        *settings = first_planner(Nav2Config::read(&nav2::join_sections(of(SERVER_NODE), of(COSTMAP_NODE)))?);
        return Ok(());
    }
    let parameters = of(NODE);
    if parameters.is_empty() {
        bail!("there are no parameters for `{NODE}` or `{SERVER_NODE}`");
    }
    for (name, value) in parameters.iter().filter(|(name, _)| !NODE_ONLY.contains(&name.as_str())) {
        match settings.set(name, value) {
            Err(unknown @ SettingsError::Unknown(_)) => log::warn!("{unknown}, so it has no effect here"),
            other => other?,
        }
    }
    Ok(())
}

fn first_planner(mut config: Nav2Config) -> Settings {
    let (id, settings) = config.planners.swap_remove(0);
    log::warn!(
        "taking the robot, the inflation and the planner `{id}` from a Nav2 file; sensors and filters do not apply"
    );
    if !config.objections.is_empty() {
        log::warn!("{SERVER_NODE} would refuse this file: {}", config.objections.join("; "));
    }
    settings
}

impl Args for SettingFlags {
    fn augment_args(command: Command) -> Command {
        let defaults = Settings::default();
        let flags = Settings::DESCRIPTORS.iter().map(|setting| {
            let default = defaults.get(setting.name).map(|value| value.to_string()).filter(|text| !text.is_empty());
            let help = format!(
                "{} [default: {}]",
                setting.description.trim_end_matches('.'),
                default.as_deref().unwrap_or("none")
            );
            Arg::new(setting.name)
                .long(setting.name.replace('_', "-"))
                .value_name("VALUE")
                .allow_negative_numbers(true)
                .help(help)
        });
        let file = Arg::new(PARAMS).long(PARAMS).value_name("F.yaml").value_parser(value_parser!(PathBuf));
        let file = file.help("A node's parameter file, or Nav2's; flags override it");
        command.args([file].into_iter().chain(flags).map(|flag| flag.help_heading(HEADING)))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for SettingFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given = |name| matches.get_one::<String>(name).map(|text| (name, text.clone()));
        let flags = Settings::DESCRIPTORS.iter().filter_map(|setting| given(setting.name)).collect();
        Ok(Self { file: matches.get_one(PARAMS).cloned(), flags })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|updated| *self = updated)
    }
}
