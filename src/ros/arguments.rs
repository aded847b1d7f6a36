//! What rcl has read from the command line, and r2r does not pass on.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;

use crate::settings::{ParameterFile, Value};

/// Each argument between `--ros-args` and `--`, with the one that follows it.
fn options() -> Vec<(String, String)> {
    let mut inside = false;
    let arguments = std::env::args_os().map(|argument| argument.to_string_lossy().into_owned()).filter(|argument| {
        inside = argument == "--ros-args" || (inside && argument != "--");
        inside
    });
    let arguments: Vec<_> = arguments.collect();
    arguments.windows(2).map(|pair| (pair[0].clone(), pair[1].clone())).collect()
}

/// The two sides of `[node:]left:=right`, unless the rule is for another node.
fn assignment<'a>(rule: &'a str, node: &str) -> Option<(&'a str, &'a str)> {
    let (left, right) = rule.split_once(":=")?;
    let (addressee, left) = left.split_once(':').unwrap_or((node, left));
    (addressee == node).then_some((left, right))
}

/// The parameters that `--params-file` and `-p` give a node. Later arguments win.
pub fn parameters(namespace: &str, node: &str) -> Result<BTreeMap<String, Value>> {
    gather(namespace, node, |path| log::warn!("{path} has no parameters for the node {node}"))
}

/// What they would give another node, of which they need not know.
pub fn peer_parameters(namespace: &str, node: &str) -> Result<BTreeMap<String, Value>> {
    gather(namespace, node, |_| {})
}

fn gather(namespace: &str, node: &str, on_foreign_file: impl Fn(&str)) -> Result<BTreeMap<String, Value>> {
    let mut parameters = BTreeMap::new();
    for (option, argument) in options() {
        match option.as_str() {
            "--params-file" => parameters.extend(file_parameters(&argument, namespace, node, &on_foreign_file)?),
            "-p" | "--param" => {
                if let Some((name, value)) = assignment(&argument, node) {
                    parameters.insert(name.to_owned(), crate::yaml::parse(value)?);
                }
            }
            _ => {}
        }
    }
    Ok(parameters)
}

fn file_parameters(
    path: &str,
    namespace: &str,
    node: &str,
    on_foreign_file: impl Fn(&str),
) -> Result<BTreeMap<String, Value>> {
    let file = ParameterFile::read(Path::new(path))?;
    let mut parameters = file.for_node(&absolute(namespace, node));
    // As under Nav2's launch files, a file that never mentions the namespace applies within it.
    if !file.section_names().any(|section| section.starts_with(&absolute(namespace, ""))) {
        parameters.extend(file.for_node(node));
    }
    if parameters.is_empty() && file.section_names().any(|section| section != "/**") {
        on_foreign_file(path);
    }
    Ok(parameters)
}

/// The full name of a relative topic after remapping, which queries of the ROS graph need.
#[cfg(feature = "ros")]
pub fn resolve_topic(node: &r2r::Node, topic: &str) -> Result<String> {
    let (namespace, name) = (node.namespace()?, node.name()?);
    let expand = |topic: &str| absolute(&namespace, &topic.trim_start_matches("rostopic://").replacen('~', &name, 1));
    let options = options();
    let remapped = options
        .iter()
        .filter(|(option, _)| option == "-r" || option == "--remap")
        .filter_map(|(_, rule)| assignment(rule, &name))
        .find(|(from, _)| expand(from) == expand(topic));
    Ok(expand(remapped.map_or(topic, |(_, to)| to)))
}

fn absolute(namespace: &str, name: &str) -> String {
    if name.starts_with('/') { name.to_owned() } else { format!("{}/{name}", namespace.trim_end_matches('/')) }
}
