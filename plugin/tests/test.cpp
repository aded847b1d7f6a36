// Drives the bridge as the plugin does.

#include <iostream>
#include <map>
#include <string>

#include "floor.hpp"

namespace {

int failures = 0;

#define CHECK(holds) \
  ((holds) ? void() : void((++failures, std::cerr << __func__ << ':' << __LINE__ << ": " #holds "\n")))

bool has(const rust::String& text, const char* part) { return std::string(text).find(part) != std::string::npos; }

/// How near a path comes to a pose.
double gap(const Answer& answer, Pose to) {
  double least = INFINITY;
  for (const auto& pose : answer.poses) least = std::min(least, std::hypot(pose.x - to.x, pose.y - to.y));
  return least;
}

/// A planner, and a request across a floor 10 m square.
struct Case {
  rust::Box<Planner> planner = new_planner();
  Floor floor{200};
  Request request{at(20, 100), {}, at(180, 100, 2.0), false};

  Answer plan(const Cancellation& cancellation = {}) const {
    return planner->plan(floor.costmap(), request, cancellation);
  }

  /// The reason for a refusal, if any.
  rust::String set(const std::vector<Assignment>& changes) const try {
    planner->configure({changes.data(), changes.size()});
    return {};
  } catch (const rust::Error& error) {
    return error.what();
  }

  std::map<std::string, Marker> markers() const {
    std::map<std::string, Marker> all;
    for (const auto& marker : planner->take_markers())
      all[std::string(marker.group) + std::to_string(marker.id)] = marker;
    return all;
  }
};

void plans_round_a_wall_and_through_viapoints() {
  Case c;
  c.floor.add_wall(100, 0, 150);
  c.request.via.push_back({at(150, 20).x, at(150, 20).y});
  const auto answer = c.plan();
  CHECK(answer.outcome == Outcome::Planned && answer.message.empty());
  CHECK(gap(answer, c.request.start) == 0 && gap(answer, at(150, 20)) < 1e-9);
  CHECK(answer.poses.back().x == c.request.goal.x && answer.poses.back().yaw == 2.0);
  for (int row = 0; row < 150; ++row) CHECK(gap(answer, at(100, row)) > 0.3);
}

void keeps_its_route_when_another_is_barely_cheaper() {
  Case c;
  c.floor.add_wall(100, 60, 141);
  c.request.start = at(20, 102);
  CHECK(gap(c.plan(), at(100, 155)) < 0.5);
  c.request.start = at(20, 98);
  CHECK(gap(c.plan(), at(100, 155)) < 0.5);
  c.set({{"route_switch_margin", "0"}});
  CHECK(gap(c.plan(), at(100, 45)) < 0.5);
}

void blocks_what_the_costmap_has_not_inflated() {
  for (const double inflation_radius : {0.0, 0.1}) {
    Case c;
    c.floor.inflation_radius = inflation_radius;
    c.floor.add_wall(100, 0, 97);
    c.floor.add_wall(100, 104, 200);
    CHECK(c.plan().outcome == Outcome::NoValidPath);
    CHECK(has(c.planner->explain({}), "narrows to 0.40 m at (4.0"));
    CHECK(has(c.planner->explain({}), "the robot needs 0.45 m"));
    c.floor.footprint = {{0.4, 0.16}, {-0.4, 0.16}, {-0.4, -0.16}, {0.4, -0.16}};
    const auto answer = c.plan();
    CHECK(answer.outcome == Outcome::Planned && has(answer.message, "does not inflate"));
  }
}

void sees_changes_to_a_costmap_that_is_not_inflated() {
  Case c;
  c.floor.inflation_radius = 0;
  CHECK(c.plan().outcome == Outcome::Planned);
  const auto open = c.floor.costs;
  c.floor.add_wall(100, 0, 97);
  c.floor.add_wall(100, 104, 200);
  CHECK(c.plan().outcome == Outcome::NoValidPath);
  c.floor.costs = open;
  CHECK(c.plan().outcome == Outcome::Planned);
}

void keeps_the_body_out_of_a_filters_zone() {
  Case c;
  c.floor.has_filters = true;
  for (int row = 0; row < 150; ++row) c.floor.costs[row * c.floor.side + 100] = LETHAL;
  const auto answer = c.plan();
  CHECK(answer.outcome == Outcome::Planned);
  for (int row = 0; row < 150; ++row) CHECK(gap(answer, at(100, row)) > 0.22);
}

void takes_nav2s_polygon_for_a_circle_as_round() {
  const auto describe = [](const std::vector<Point>& corners) {
    return describe_robot({corners.data(), corners.size()}, 0.01f);
  };
  CHECK(has(describe(circle(0.22)), "round, with radius 0.220 m and padding 0.010 m"));
  CHECK(has(describe(circle(1.5, 0)), "round, with radius 1.500 m and padding 0.000 m"));
  CHECK(has(describe(circle(0)), "round, with radius 0.000 m"));
  auto pointed = circle(0.22);
  pointed[8].x = -0.5;
  CHECK(has(describe(pointed), "16 corners"));
  CHECK(has(describe({{0.4, 0.2}, {-0.4, 0.2}, {-0.4, -0.2}, {0.4, -0.2}}),
            "4 corners and an inscribed radius of 0.200 m"));
  CHECK(has(describe({{0.4, 0.2}, {-0.4, 0.2}}), "needs 3 to 256 corners"));
}

void fails_as_nav2_expects() {
  Case c;
  for (int x = 80; x < 120; ++x) c.floor.add_wall(x, 80, 120);
  const auto outcome = [&](Pose start, Pose goal) {
    return c.planner->plan(c.floor.costmap(), {start, {}, goal, false}, {}).outcome;
  };
  CHECK(outcome(at(-1, 0), at(9, 9)) == Outcome::StartOutsideMap);
  CHECK(outcome(at(9, 9), at(0, 200)) == Outcome::GoalOutsideMap);
  CHECK(outcome(at(9, 9), at(20, 20, NAN)) == Outcome::Unknown);
  CHECK(outcome(at(100, 100), at(9, 9)) == Outcome::NoValidPath);
  CHECK(outcome(at(9, 9), at(100, 100)) == Outcome::NoValidPath);
  CHECK(has(c.planner->explain({}), "on an obstacle"));
  c.set({{"tolerance", "0"}});
  CHECK(outcome(at(9, 9), at(100, 100)) == Outcome::GoalOccupied);
  CHECK(outcome(at(9, 9), at(78, 100)) == Outcome::NoValidPath);
  CHECK(c.plan({[] { return true; }}).outcome == Outcome::Cancelled);
  c.set({{"max_planning_time", "0"}});
  CHECK(c.plan().outcome == Outcome::Timeout);
}

void explains_after_the_costmap_has_changed_unless_cancelled() {
  Case c;
  c.floor.add_wall(170, 0, 200);
  CHECK(c.plan().outcome == Outcome::NoValidPath);
  c.floor = Floor{10};
  CHECK(!has(c.planner->explain({[] { return true; }}), "sealed in"));
  CHECK(has(c.planner->explain({}), "the goal is sealed in"));
}

void offers_the_settings_that_the_costmap_leaves_open() {
  Case c;
  std::map<std::string, Kind> kinds;
  for (const auto& parameter : parameters()) {
    kinds[std::string(parameter.name)] = parameter.kind;
    CHECK(c.set({{parameter.name, parameter.default_text}}).empty());
  }
  CHECK(kinds.at("tolerance") == Kind::Double && kinds.at("smooth") == Kind::Bool);
  CHECK(kinds.count("robot_radius") == 0 && kinds.count("keepout_file") == 0);
}

void refuses_a_batch_with_a_bad_value() {
  Case c;
  CHECK(has(c.set({{"max_planning_time", "0"}, {"tolerance", "-1"}}), "tolerance must be a number from 0 to 100"));
  CHECK(c.plan().outcome == Outcome::Planned);
}

void draws_each_request_once_and_its_search_if_watched() {
  Case c;
  c.floor.add_wall(100, 0, 150);
  CHECK(c.markers().empty());
  c.plan();
  CHECK(c.markers().at("closed0").triangles.empty());
  c.request.watched = true;
  c.plan();
  c.floor = Floor{10};
  const auto markers = c.markers();
  CHECK(!markers.at("closed0").triangles.empty() && !markers.at("open0").triangles.empty());
  CHECK(markers.at("closed0").pose.y == -2 && has(markers.at("status0").text, "Path found"));
  CHECK(c.markers().empty());
}

void survives_a_panic() {
  Case c;
  c.floor.costs.pop_back();
  std::cerr << "A panic is expected here:";
  const auto answer = c.plan();
  CHECK(answer.outcome == Outcome::Unknown && has(answer.message, "one cost for each cell"));
  c.floor.costs.push_back(0);
  CHECK(c.plan().outcome == Outcome::Planned);
}

}  // namespace

int main() {
  plans_round_a_wall_and_through_viapoints();
  keeps_its_route_when_another_is_barely_cheaper();
  blocks_what_the_costmap_has_not_inflated();
  sees_changes_to_a_costmap_that_is_not_inflated();
  keeps_the_body_out_of_a_filters_zone();
  takes_nav2s_polygon_for_a_circle_as_round();
  fails_as_nav2_expects();
  explains_after_the_costmap_has_changed_unless_cancelled();
  offers_the_settings_that_the_costmap_leaves_open();
  refuses_a_batch_with_a_bad_value();
  draws_each_request_once_and_its_search_if_watched();
  survives_a_panic();
  std::cerr << failures << " checks failed\n";
  return failures != 0;
}
