// The settings as parameters in the plugin's section, whose names all start with `prefix`.
#pragma once

#include <sstream>
#include <string>
#include <vector>

#include "astar_bridge/src/lib.rs.h"
#include "rclcpp_lifecycle/lifecycle_node.hpp"

namespace astar_planner {

inline rclcpp::ParameterValue default_value(const bridge::Parameter& parameter) {
  const std::string text(parameter.default_text);
  switch (parameter.kind) {
    case bridge::Kind::Bool: return rclcpp::ParameterValue(text == "true");
    case bridge::Kind::Integer: return rclcpp::ParameterValue(std::stoi(text));
    case bridge::Kind::Double: return rclcpp::ParameterValue(std::stod(text));
    default: return rclcpp::ParameterValue(text);
  }
}

inline std::string to_text(const rclcpp::Parameter& parameter) {
  if (parameter.get_type() != rclcpp::PARAMETER_DOUBLE) return parameter.value_to_string();
  // value_to_string keeps only six decimals.
  std::ostringstream text;
  text.precision(15);
  text << parameter.as_double();
  return text.str();
}

/// What the user's file says in the section of the planner with this name.
inline bridge::Section read_section(rclcpp_lifecycle::LifecycleNode& node, const std::string& name) {
  std::vector<bridge::Assignment> given;
  for (const auto& [key, value] : node.get_node_parameters_interface()->get_parameter_overrides()) {
    if (key.rfind(name + ".", 0) != 0 || key == name + ".plugin") continue;
    given.push_back({rust::String::lossy(key), rust::String::lossy(to_text(rclcpp::Parameter(key, value)))});
  }
  return bridge::read_section(name, {given.data(), given.size()});
}

/// Declares the settings, and returns their values.
inline std::vector<rclcpp::Parameter> declare_settings(rclcpp_lifecycle::LifecycleNode& node, const std::string& prefix,
                                                       const bridge::Section& section) {
  std::vector<rclcpp::Parameter> values;
  for (const auto& parameter : section.parameters) {
    const std::string name = prefix + std::string(parameter.name);
    rcl_interfaces::msg::ParameterDescriptor descriptor;
    descriptor.description = std::string(parameter.description);
    descriptor.additional_constraints = std::string(parameter.constraints);
    // The planner checks the type itself, and takes 1 for 1.0.
    descriptor.dynamic_typing = true;
    // The default is what the file gave, as the planner takes it.
    if (!node.has_parameter(name)) node.declare_parameter(name, default_value(parameter), descriptor, true);
    values.push_back(node.get_parameter(name));
  }
  return values;
}

/// Applies those of the parameters that are settings: all of them, or none.
inline rcl_interfaces::msg::SetParametersResult apply_settings(const bridge::Planner& planner,
                                                               const std::string& prefix,
                                                               const std::vector<rclcpp::Parameter>& parameters) {
  std::vector<bridge::Assignment> changes;
  for (const auto& setting : bridge::parameters()) {
    for (const auto& parameter : parameters) {
      if (parameter.get_name() != prefix + std::string(setting.name)) continue;
      changes.push_back({setting.name, rust::String::lossy(to_text(parameter))});
    }
  }
  rcl_interfaces::msg::SetParametersResult result;
  try {
    planner.configure({changes.data(), changes.size()});
    result.successful = true;
  } catch (const rust::Error& error) {
    result.reason = prefix + error.what();
  }
  return result;
}

}  // namespace astar_planner
