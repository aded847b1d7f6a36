// A costmap as Nav2 would hold it, for driving the bridge without Nav2.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "astar_bridge/src/lib.rs.h"

using namespace astar_planner::bridge;

constexpr double CELL = 0.05;
constexpr uint8_t INSCRIBED = 253, LETHAL = 254;

/// The padded polygon that Nav2 makes of a radius.
inline std::vector<Point> circle(double radius, double padding = 0.01f) {
  const auto pad = [&](double value) { return value == 0 ? 0 : value + std::copysign(padding, value); };
  std::vector<Point> corners;
  for (int corner = 0; corner < 16; ++corner) {
    const double angle = corner * 2 * M_PI / 16;
    corners.push_back({pad(std::cos(angle) * radius), pad(std::sin(angle) * radius)});
  }
  return corners;
}

/// A square of open floor, whose corner is at (-1, -2).
struct Floor {
  int side;
  std::vector<uint8_t> costs = std::vector<uint8_t>(side * side);
  std::vector<Point> footprint = circle(0.22);
  double inflation_radius = 0.7;
  bool has_filters = false;

  /// Adds a wall in column `x` from row `from` up to `to`, inflated for the default robot.
  void add_wall(int x, int from, int to) {
    const int reach = static_cast<int>(std::ceil(inflation_radius / CELL));
    for (int row = std::max(0, from - reach); row < std::min(side, to + reach); ++row) {
      for (int column = std::max(0, x - reach); column <= std::min(side - 1, x + reach); ++column) {
        const double cells = std::hypot(column - x, row - std::clamp(row, from, to - 1)), gap = cells * CELL - 0.2255;
        const uint8_t cost = cells == 0 ? LETHAL
                             : gap <= 0 ? INSCRIBED
                                        : static_cast<uint8_t>(252 * std::exp(-3 * gap));
        if (cells <= reach) costs[row * side + column] = std::max(costs[row * side + column], cost);
      }
    }
  }

  Costmap costmap() const {
    const size_t cells = side;
    const rust::Slice<const Point> corners(footprint.data(), footprint.size());
    const rust::Slice<const uint8_t> bytes(costs.data(), costs.size());
    return {bytes, cells, cells, CELL, {-1, -2}, corners, inflation_radius, 3.0, 0.01f, has_filters};
  }
};

/// The centre of a cell.
inline Pose at(int x, int y, double yaw = 0) { return {-1 + (x + 0.5) * CELL, -2 + (y + 0.5) * CELL, yaw}; }
