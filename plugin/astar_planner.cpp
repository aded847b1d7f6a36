// The Nav2 plugin. It only passes things on: all planning is behind the bridge.

#include <algorithm>
#include <chrono>
#include <memory>
#include <mutex>
#include <tuple>
#include <utility>

#include "distribution.hpp"
#include "messages.hpp"
#include "parameters.hpp"
#include "pluginlib/class_list_macros.hpp"
#include "visualization_msgs/msg/marker_array.hpp"

namespace astar_planner {

using visualization_msgs::msg::MarkerArray;

constexpr std::chrono::milliseconds MARKER_PERIOD{100};
constexpr int NOTE_PERIOD_MS = 5000;

class AStarPlanner : public GlobalPlanner {
 public:
  void configure(const Node::WeakPtr& parent, std::string name, std::shared_ptr<tf2_ros::Buffer>,
                 std::shared_ptr<nav2_costmap_2d::Costmap2DROS> costmap) override {
    const auto node = parent.lock();
    const std::string prefix = name + ".";
    costmap_ = costmap;
    clock_ = node->get_clock();
    logger_ = node->get_logger().get_child(name);

    const auto apply = [planner = planner_, prefix](const std::vector<rclcpp::Parameter>& parameters) {
      return apply_settings(*planner, prefix, parameters);
    };
    bridge::Section section;
    try {
      section = read_section(*node, name);
    } catch (const rust::Error& error) {
      throw nav2_core::PlannerException(error.what());
    }
    if (const auto result = apply(declare_settings(*node, prefix, section)); !result.successful) {
      throw nav2_core::PlannerException(result.reason);
    }
    on_parameters_ = node->add_on_set_parameters_callback(apply);
    if (!section.unused.empty()) {
      RCLCPP_INFO(logger_, "These keys have no effect on this planner: %s", section.unused.c_str());
    }
    const auto points = from_message(costmap->getRobotFootprint());
    auto warning = planner_->controller_warning(node->get_namespace(), {points.data(), points.size()}, padding());
    if (!warning.empty()) RCLCPP_WARN(logger_, "%s", warning.c_str());

    markers_ = rclcpp::create_publisher<MarkerArray>(*node, "~/markers", rclcpp::QoS(1).transient_local());
    // On a timer, so that drawing does not hold up the answer.
    marker_timer_ = node->create_wall_timer(
        MARKER_PERIOD, [planner = planner_, topic = markers_, frame = costmap->getGlobalFrameID()] {
          if (topic->get_subscription_count() == 0) return;
          MarkerArray array;
          for (const auto& marker : planner->take_markers()) {
            array.markers.emplace_back(to_message(marker)).header.frame_id = frame;
          }
          if (!array.markers.empty()) topic->publish(array);
        });
  }

  void activate() override {}

  void deactivate() override {}

  void cleanup() override {
    marker_timer_.reset();
    markers_.reset();
    on_parameters_.reset();
    costmap_.reset();
  }

 private:
  Path plan(const PoseStamped& start, const std::vector<PoseStamped>& via, const PoseStamped& goal,
            const bridge::Cancellation& cancellation) override {
    const bool watched = markers_->get_subscription_count() > 0;
    bridge::Request request{from_message(start.pose), {}, from_message(goal.pose), watched};
    for (const auto& waypoint : via) request.via.push_back(from_message(waypoint.pose));

    const auto answer = plan_on_costmap(request, cancellation);
    if (answer.outcome != bridge::Outcome::Planned) fail(answer.outcome, std::string(planner_->explain(cancellation)));
    if (!answer.message.empty()) {
      RCLCPP_INFO_THROTTLE(logger_, *clock_, NOTE_PERIOD_MS, "%s", std::string(answer.message).c_str());
    }

    Path path;
    path.header.set__frame_id(costmap_->getGlobalFrameID()).set__stamp(clock_->now());
    path.poses.reserve(answer.poses.size());
    PoseStamped stamped;
    stamped.header = path.header;
    double yaw = 0;
    for (const auto& pose : answer.poses) {
      // Most poses are on straight stretches, and need no new quaternion.
      if (std::exchange(yaw, pose.yaw) != pose.yaw) stamped.pose = to_message(pose);
      stamped.pose.position.set__x(pose.x).set__y(pose.y);
      path.poses.push_back(stamped);
    }
    return path;
  }

  bridge::Answer plan_on_costmap(const bridge::Request& request, const bridge::Cancellation& cancellation) {
    // Before locking, because a change of the costmap's parameters takes the two locks in this order.
    const auto [inflation, scaling] = inflation_and_scaling();
    const double padding = this->padding();
    const auto corners = costmap_->getRobotFootprint();
    const auto points = from_message(corners);
    const rust::Slice<const bridge::Point> footprint(points.data(), points.size());

    const auto grid = costmap_->getCostmap();
    const std::lock_guard lock(*grid->getMutex());
    const Shape shape{grid->getSizeInCellsX(), grid->getSizeInCellsY(), grid->getResolution(), inflation, corners};
    if (corners != std::get<Corners>(shape_)) {
      RCLCPP_INFO(logger_, "%s", bridge::describe_robot(footprint, padding).c_str());
    }
    // Until its next update, Nav2's costmap lacks the walls of a first map, and the inflation for a new robot. After a
    // clearing it is blank. The server waits for that to pass, but without the lock, so another may have come since.
    if (std::exchange(shape_, shape) != shape || !costmap_->isCurrent()) costmap_->updateMap();
    if (!costmap_->isCurrent()) fail(bridge::Outcome::Timeout, "the costmap is out of date, and cannot be updated");

    const size_t width = grid->getSizeInCellsX(), height = grid->getSizeInCellsY();
    const bridge::Point origin{grid->getOriginX(), grid->getOriginY()};
    const rust::Slice<const uint8_t> costs(grid->getCharMap(), width * height);
    const bool has_filters = !costmap_->getLayeredCostmap()->getFilters()->empty();
    return planner_->plan(
        {costs, width, height, grid->getResolution(), origin, footprint, inflation, scaling, padding, has_filters},
        request, cancellation);
  }

  double padding() const {
    double metres = 0;
    costmap_->get_parameter("footprint_padding", metres);
    return metres;
  }

  /// How far all obstacles are inflated, and how. Any other layer may add some, which only later layers inflate.
  std::pair<double, double> inflation_and_scaling() const {
    double radius = 0, scaling = 0;
    for (const auto& layer : *costmap_->getLayeredCostmap()->getPlugins()) {
      double own = 0, custom = -1;
      costmap_->get_parameter(layer->getName() + ".custom_inscribed_radius", custom);
      const bool inflates = custom < 0 && costmap_->get_parameter(layer->getName() + ".inflation_radius", own);
      radius = inflates ? std::max(radius, layer->isEnabled() ? own : 0) : 0;
      if (inflates && own == radius) costmap_->get_parameter(layer->getName() + ".cost_scaling_factor", scaling);
    }
    return {radius, scaling};
  }

  using Corners = std::vector<geometry_msgs::msg::Point>;
  using Shape = std::tuple<unsigned, unsigned, double, double, Corners>;

  // Shared with the callbacks, which may still be running when Ctrl-C destroys the plugin from another thread.
  std::shared_ptr<const bridge::Planner> planner_{bridge::new_planner().into_raw(),
                                                  rust::Box<bridge::Planner>::from_raw};
  std::shared_ptr<nav2_costmap_2d::Costmap2DROS> costmap_;
  Shape shape_;
  rclcpp::Clock::SharedPtr clock_;
  rclcpp::Logger logger_ = rclcpp::get_logger("astar_planner");
  rclcpp::node_interfaces::OnSetParametersCallbackHandle::SharedPtr on_parameters_;
  rclcpp::Publisher<MarkerArray>::SharedPtr markers_;
  rclcpp::TimerBase::SharedPtr marker_timer_;
};

}  // namespace astar_planner

PLUGINLIB_EXPORT_CLASS(astar_planner::AStarPlanner, nav2_core::GlobalPlanner)
