// Times plans through the bridge on the maps in some folders, as a Markdown table.

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>

#include "floor.hpp"

namespace {

constexpr int PASSES = 3;
/// More than any cache holds.
constexpr size_t OTHER_WORK_BYTES = 128 << 20;

enum class Setup { InPlace, Watched, NoInflation };

/// A costmap for the default robot, with queries.
struct Site {
  size_t width = 0, height = 0;
  double resolution = 0;
  Point origin{};
  std::vector<uint8_t> costs;
  std::vector<Request> requests;

  explicit Site(const std::filesystem::path& folder) {
    std::ifstream file(folder / "costs", std::ios::binary), queries(folder / "queries.csv");
    (file >> width >> height >> resolution >> origin.x >> origin.y).ignore();
    costs.assign(std::istreambuf_iterator<char>(file), {});
    for (std::string line; std::getline(queries, line);) {
      Pose start{}, goal{};
      if (std::sscanf(line.c_str(), "%lf,%lf,%lf,%lf", &start.x, &start.y, &goal.x, &goal.y) == 4) {
        requests.push_back({start, {}, goal, false});
      }
    }
  }
};

void empty_the_caches() {
  static std::vector<uint8_t> other_work(OTHER_WORK_BYTES);
  volatile uint8_t* bytes = other_work.data();
  for (size_t index = 0; index < other_work.size(); index += 64) bytes[index] = bytes[index] + 1;
}

double mean_ms(Site site, Setup setup, bool is_cold) {
  if (setup == Setup::NoInflation) {
    for (auto& cost : site.costs) cost = cost < LETHAL ? 0 : cost;
  }
  const auto corners = circle(0.22);
  const rust::Slice<const Point> footprint(corners.data(), corners.size());
  const rust::Slice<const uint8_t> costs(site.costs.data(), site.costs.size());
  const double inflation = setup == Setup::NoInflation ? 0 : 0.7;
  const Costmap costmap{costs, site.width, site.height, site.resolution, site.origin, footprint,
                        inflation, 3, 0.01f, false};
  const auto planner = new_planner();
  double total = 0;
  // The first pass only sizes the planner's memory. The later ones are replans, as most of a robot's are.
  for (int pass = 0; pass <= PASSES; ++pass) {
    for (auto& request : site.requests) {
      request.watched = setup == Setup::Watched;
      // A sensor has seen something change since the last plan.
      site.costs[site.width * 20 + 20] = site.costs[site.width * 20 + 20] == LETHAL ? 0 : LETHAL;
      if (is_cold && pass > 0) empty_the_caches();
      const auto began = std::chrono::steady_clock::now();
      if (planner->plan(costmap, request, {[] { return false; }}).outcome != Outcome::Planned) std::abort();
      const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - began;
      if (pass > 0) total += taken.count();
    }
  }
  return total / (PASSES * site.requests.size());
}

}  // namespace

int main(int count, char** folders) {
  std::puts("| Map | Caches | Plan ms | With markers watched, times that | With no inflation layer |");
  std::puts("|---|---|---|---|---|");
  for (const std::filesystem::path folder : std::vector(folders + 1, folders + count)) {
    const Site site(folder);
    for (const bool is_cold : {false, true}) {
      const double plain = mean_ms(site, Setup::InPlace, is_cold);
      std::printf("| %s | %s | %.3f | %.2f | %.2f |\n", folder.filename().c_str(), is_cold ? "cold" : "warm", plain,
                  mean_ms(site, Setup::Watched, is_cold) / plain, mean_ms(site, Setup::NoInflation, is_cold) / plain);
    }
  }
}
