// Times plans through the bridge beside the planner's own planning time, as a Markdown table.

#include <chrono>
#include <cstdio>
#include <cstdlib>

#include "floor.hpp"

namespace {

constexpr int SIDE = 2000, QUERIES = 50, PASSES = 5;

void measure(const char* name, double inflation_radius, bool watched) {
  Floor floor{SIDE};
  floor.inflation_radius = inflation_radius;
  for (int x = 100; x < SIDE; x += 100) {
    for (int y = x % 200; y < SIDE; y += 200) floor.add_wall(x, y, std::min(y + 150, SIDE));
  }
  const auto planner = new_planner();
  double own = 0, whole = 0;
  // The first pass only warms the planner's memory.
  for (int pass = 0; pass <= PASSES; ++pass) {
    if (pass == 1) own = whole = 0;
    for (int query = 0; query < QUERIES; ++query) {
      const Request request{at(50, query * 37 % SIDE), {}, at(150 + query % 19 * 100, query * 701 % SIDE), watched};
      const auto began = std::chrono::steady_clock::now();
      const auto answer = planner->plan(floor.costmap(), request, {[] { return false; }});
      whole += std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - began).count();
      own += answer.planning_ms;
      if (answer.outcome != Outcome::Planned) std::abort();
    }
  }
  std::printf("| %s | %.3f | %.3f | %.2f |\n", name, own / (PASSES * QUERIES), whole / (PASSES * QUERIES), whole / own);
}

}  // namespace

int main() {
  std::puts("| Aisles, 4 M cells | Plan ms | Through the bridge ms | Bridge / plan |\n|---|---|---|---|");
  measure("in place", 0.7, false);
  measure("markers watched", 0.7, true);
  measure("no inflation layer", 0, false);
}
