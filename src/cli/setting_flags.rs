//! A flag for every setting, and `--params`.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Arg, ArgMatches, Args, Command, FromArgMatches, value_parser};

use crate::settings::{Settings, Value};

const HEADING: &str = "Settings";
const PARAMS: &str = "params";

/// The settings as the command line gave them.
#[derive(Default)]
pub struct SettingFlags {
    pub file: Option<PathBuf>,
    flags: Vec<(&'static str, String)>,
}

impl SettingFlags {
    /// These settings, overridden by the file and then by the flags.
    pub fn resolve(&self, mut settings: Settings) -> Result<Settings> {
        if let Some(path) = &self.file {
            settings = settings.with_file(path)?;
        }
        for (name, text) in &self.flags {
            settings.set(name, &Value::Text(text.clone()))?;
        }
        Ok(settings)
    }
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
