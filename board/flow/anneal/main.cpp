// Timing-driven placement: anneal SEED EFFORT PROBLEM SOLUTION.
//
// Floor plans are quick, and differ much by where they start. So many are drawn, and the best few
// are annealed.

#include <algorithm>
#include <cmath>
#include <fstream>
#include <future>
#include <iostream>
#include <memory>
#include <string>
#include <vector>

#include "annealer.h"
#include "design.h"

namespace {

constexpr int kPlans = 16;  // at an effort of one
constexpr int kAnnealed = 2;

struct Start {
  std::unique_ptr<Annealer> annealer;
  float period_ns;
};

std::vector<Start> best_starts(const Design& design, unsigned seed, int count) {
  std::vector<std::future<Start>> planning;
  for (int number = 0; number < count; number++)
    planning.push_back(std::async(std::launch::async, [&, number] {
      auto annealer = std::make_unique<Annealer>(design, seed * count + number);
      const float period_ns = annealer->follow_a_floor_plan();
      return Start{std::move(annealer), period_ns};
    }));
  std::vector<Start> starts;
  for (std::future<Start>& planned : planning)
    if (Start start = planned.get(); start.period_ns < INFINITY) starts.push_back(std::move(start));
  std::ranges::stable_sort(starts, {}, &Start::period_ns);
  if (std::ssize(starts) > kAnnealed) starts.resize(kAnnealed);
  return starts;
}

Solution place(const Design& design, unsigned seed, float effort) {
  const int plans = std::max(kAnnealed, static_cast<int>(kPlans * effort));
  const std::vector<Start> starts = best_starts(design, seed, plans);
  if (starts.empty()) fail("no room: the design needs one of nextpnr's placers");
  std::vector<std::future<Solution>> runs;
  for (const Start& start : starts)
    runs.push_back(std::async(std::launch::async, [&] { return start.annealer->run(effort); }));
  Solution best;
  for (size_t i = 0; i < runs.size(); i++) {
    Solution found = runs[i].get();
    std::cout << "a period of about " << starts[i].period_ns << " ns as planned, and "
              << found.period_ns << " ns as placed\n";
    if (found.period_ns < best.period_ns) best = std::move(found);
  }
  return best;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 5) fail("usage: anneal SEED EFFORT PROBLEM SOLUTION");
  std::ifstream problem(argv[3]);
  const Design design(problem);
  std::ofstream solution(argv[4]);
  if (!design.blocks.empty())
    for (const Move& move : place(design, std::stoul(argv[1]), std::stof(argv[2])).positions)
      solution << move.site << " " << move.lane << "\n";
  if (!solution.flush()) fail("cannot write the solution");
}
