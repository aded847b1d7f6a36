#pragma once

#include <functional>

namespace astar_planner::bridge {

/// Lets Rust ask whether a request has been withdrawn.
struct Cancellation {
  std::function<bool()> check;

  bool requested() const { return check && check(); }
};

}  // namespace astar_planner::bridge
