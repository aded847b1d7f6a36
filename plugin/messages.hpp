// Conversions between ROS's messages and the bridge's types.
#pragma once

#include <cmath>
#include <string>
#include <vector>

#include "astar_bridge/src/lib.rs.h"
#include "geometry_msgs/msg/pose.hpp"
#include "visualization_msgs/msg/marker.hpp"

namespace astar_planner {

inline bridge::Pose from_message(const geometry_msgs::msg::Pose& pose) {
  const auto& q = pose.orientation;
  const double yaw = std::atan2(2 * (q.w * q.z + q.x * q.y), q.w * q.w + q.x * q.x - q.y * q.y - q.z * q.z);
  return {pose.position.x, pose.position.y, yaw};
}

inline std::vector<bridge::Point> from_message(const std::vector<geometry_msgs::msg::Point>& corners) {
  std::vector<bridge::Point> points;
  for (const auto& corner : corners) points.push_back({corner.x, corner.y});
  return points;
}

inline geometry_msgs::msg::Pose to_message(const bridge::Pose& pose) {
  geometry_msgs::msg::Pose message;
  message.position.set__x(pose.x).set__y(pose.y);
  message.orientation.set__z(std::sin(pose.yaw / 2)).set__w(std::cos(pose.yaw / 2));
  return message;
}

inline visualization_msgs::msg::Marker to_message(const bridge::Marker& marker) {
  visualization_msgs::msg::Marker message;
  message.set__ns(std::string(marker.group)).set__id(marker.id).set__pose(to_message(marker.pose));
  message.pose.position.z = marker.elevation;
  message.color.set__r(marker.colour[0]).set__g(marker.colour[1]).set__b(marker.colour[2]).set__a(marker.colour[3]);
  if (!marker.triangles.empty()) {
    message.type = message.TRIANGLE_LIST;
    message.scale.set__x(1).set__y(1).set__z(1);
    for (const auto& corner : marker.triangles) message.points.emplace_back().set__x(corner.x).set__y(corner.y);
    // A colour for each triangle turns RViz's lighting off, which would darken them.
    message.colors.assign(message.points.size() / 3, std_msgs::msg::ColorRGBA(message.color).set__a(1));
  } else if (!marker.text.empty()) {
    message.type = message.TEXT_VIEW_FACING;
    message.text = std::string(marker.text);
    // The x scale is the width of a space.
    message.scale.set__x(marker.text_height / 2).set__y(marker.text_height).set__z(marker.text_height);
  } else {
    message.action = message.DELETE;
  }
  return message;
}

}  // namespace astar_planner
