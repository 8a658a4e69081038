// The price of congestion along the rows.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "design.h"

// A row has fewer tracks than a column, and the router runs out of those first. A wire pays a toll
// for crossing a tile, which grows as the cube of the demand there, taken over the rows nearby.
constexpr float kTracksOfARow = 45, kToll = 1, kGreatestToll = 8, kPriceMemory = 0.9f;
constexpr int kRowsOfADetour = 4;

class Tolls {
 public:
  explicit Tolls(const Design& design)
      : design_(design),
        prices_(design.height, std::vector<float>(design.width)),
        tolls_(prices_) {}

  // Half of a wire is taken to run along the row of each end.
  float of(const Wire& wire) const {
    const auto [x0, y0] = design_.locate(wire.from);
    const auto [x1, y1] = design_.locate(wire.to);
    const float both = tolls_[y0][x1] - tolls_[y0][x0] + tolls_[y1][x1] - tolls_[y1][x0];
    return wire.length_weight * std::abs(both) / 2;
  }

  void update() {
    // By row and column, how much the demand rises there from left to right.
    std::vector rises(design_.height, std::vector<float>(design_.width));
    for (const Wire& wire : design_.wires) {
      const auto [x0, y0] = design_.locate(wire.from);
      const auto [x1, y1] = design_.locate(wire.to);
      for (int y : {y0, y1}) {
        rises[y][std::min(x0, x1)] += wire.length_weight / 2;
        rises[y][std::max(x0, x1)] -= wire.length_weight / 2;
      }
    }
    std::vector<float> demands;
    for (int y = 0; y < design_.height; y++) {
      const int first = std::max(0, y - kRowsOfADetour);
      const int last = std::min(design_.height - 1, y + kRowsOfADetour);
      float tracks = 0;
      for (int x = 0; x < design_.width; x++) {
        for (int row = first; row <= last; row++) tracks += rises[row][x];
        demands.push_back(tracks / static_cast<float>(last - first + 1));
      }
    }
    // While the placement is still scattered, everywhere is short of tracks: only the worst pays.
    std::vector<float> sorted = demands;
    const auto busy = sorted.end() - 1 - std::ssize(sorted) / 10;
    std::ranges::nth_element(sorted, busy);
    for (int y = 0; y < design_.height; y++)
      for (int x = 1; x < design_.width; x++) {
        const float load = demands[y * design_.width + x - 1] / std::max(*busy, kTracksOfARow);
        const float wanted = kNsPerColumn * std::min(kToll * load * load * load, kGreatestToll);
        prices_[y][x] = std::lerp(wanted, prices_[y][x], kPriceMemory);
        tolls_[y][x] = tolls_[y][x - 1] + prices_[y][x];
      }
  }

 private:
  const Design& design_;
  std::vector<std::vector<float>> prices_, tolls_;  // of a tile, and summed from the left
};
