// All that differs between Nav2's distributions.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "astar_bridge/src/lib.rs.h"
#include "nav2_core/global_planner.hpp"

#if __has_include("nav2_core/planner_exceptions.hpp")
#include "nav2_core/planner_exceptions.hpp"
#else
#include "nav2_core/exceptions.hpp"
#define ASTAR_PLANNER_HUMBLE
#endif

namespace astar_planner {

using geometry_msgs::msg::PoseStamped;
using nav_msgs::msg::Path;

/// Nav2's interface, with one way to plan on every distribution.
class GlobalPlanner : public nav2_core::GlobalPlanner {
 public:
#if defined(ASTAR_PLANNER_HUMBLE)
  using Node = rclcpp_lifecycle::LifecycleNode;
  Path createPlan(const PoseStamped& start, const PoseStamped& goal) final { return plan(start, {}, goal, {}); }
#elif __has_include("nav2_ros_common/lifecycle_node.hpp")  // Lyrical
  using Node = nav2::LifecycleNode;
  Path createPlan(const PoseStamped& start, const PoseStamped& goal, const std::vector<PoseStamped>& via,
                  std::function<bool()> cancelled) final {
    return plan(start, via, goal, {cancelled});
  }
#else
  using Node = rclcpp_lifecycle::LifecycleNode;
  Path createPlan(const PoseStamped& start, const PoseStamped& goal, std::function<bool()> cancelled) final {
    return plan(start, {}, goal, {cancelled});
  }
#endif

 private:
  virtual Path plan(const PoseStamped& start, const std::vector<PoseStamped>& via, const PoseStamped& goal,
                    const bridge::Cancellation& cancellation) = 0;
};

/// Throws the exception from which Nav2 makes its error code. Humble has only one.
[[noreturn]] inline void fail([[maybe_unused]] bridge::Outcome outcome, const std::string& message) {
#ifndef ASTAR_PLANNER_HUMBLE
  switch (outcome) {
    case bridge::Outcome::Cancelled: throw nav2_core::PlannerCancelled(message);
    case bridge::Outcome::StartOutsideMap: throw nav2_core::StartOutsideMapBounds(message);
    case bridge::Outcome::GoalOutsideMap: throw nav2_core::GoalOutsideMapBounds(message);
    case bridge::Outcome::GoalOccupied: throw nav2_core::GoalOccupied(message);
    case bridge::Outcome::Timeout: throw nav2_core::PlannerTimedOut(message);
    case bridge::Outcome::NoValidPath: throw nav2_core::NoValidPathCouldBeFound(message);
    default: break;
  }
#endif
  throw nav2_core::PlannerException(message);
}

}  // namespace astar_planner
