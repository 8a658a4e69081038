// The pressure that drives blocks out of the places where a resource is short.
//
// It solves Poisson's equation for the excess of demand over supply, as in ePlace (Lu and others,
// 2015), but never falls below zero, so a design spreads no further than it must.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "design.h"

// A bin is a square of this side, in ns of wire: two rows, and about four columns.
constexpr float kBinNs = 2 * kNsPerRow;

class Pressure {
 public:
  explicit Pressure(const Design& design)
      : columns_(static_cast<int>(static_cast<float>(design.width) * kNsPerColumn / kBinNs) + 4),
        rows_(design.height / 2 + 4),
        supply_(columns_ * rows_),
        demand_(supply_),
        pressure_(supply_) {}

  void supply(Point at, float amount) { share_out(supply_, at, amount); }
  void demand(Point at, float amount) { share_out(demand_, at, amount); }
  float greatest_supply() const { return std::ranges::max(supply_); }

  // Follows the demand since the last call, and gives the share of it that is in excess.
  float settle() {
    for (int sweep = 0; sweep < kSweeps; sweep++) {
      mirror_the_edges();
      // As on a chessboard, so that no bin waits for the one before it.
      for (int colour = 0; colour < 2; colour++)
        for (int y = 1; y < rows_ - 1; y++)
          for (int i = y * columns_ + 1 + (y + colour) % 2; i < (y + 1) * columns_ - 1; i += 2) {
            const float around = pressure_[i - 1] + pressure_[i + 1] + pressure_[i - columns_] +
                                 pressure_[i + columns_];
            const float change = (around + demand_[i] - supply_[i]) / 4 - pressure_[i];
            pressure_[i] = std::max(0.0f, pressure_[i] + kOverRelaxation * change);
          }
    }
    float excess = 0, total = 0;
    for (size_t i = 0; i < demand_.size(); i++) {
      excess += std::max(0.0f, demand_[i] - supply_[i]);
      total += std::exchange(demand_[i], 0);
    }
    return total > 0 ? excess / total : 0;
  }

  // By how much the pressure rises over one bin in each direction.
  Point slope(Point at) const {
    const auto [i, x, y] = bin_of(at);
    const float *upper = &pressure_[i], *lower = upper + columns_;
    return {(upper[1] - upper[0]) * (1 - y) + (lower[1] - lower[0]) * y,
            (lower[0] - upper[0]) * (1 - x) + (lower[1] - upper[1]) * x};
  }

 private:
  static constexpr int kSweeps = 12;
  static constexpr float kOverRelaxation = 1.8f;

  // The bin above and to the left of a point on the device, and how far it is towards the next.
  struct Place {
    int bin;
    float x, y;
  };

  Place bin_of(Point at) const {
    const float x = 1 + at.x / kBinNs, y = 1 + std::max(0.0f, at.y) / kBinNs;
    const int column = static_cast<int>(x), row = static_cast<int>(y);
    return {row * columns_ + column, x - static_cast<float>(column), y - static_cast<float>(row)};
  }

  void share_out(std::vector<float>& bins, Point at, float amount) const {
    const auto [i, x, y] = bin_of(at);
    bins[i] += amount * (1 - x) * (1 - y);
    bins[i + 1] += amount * x * (1 - y);
    bins[i + columns_] += amount * (1 - x) * y;
    bins[i + columns_ + 1] += amount * x * y;
  }

  // Nothing flows off the device.
  void mirror_the_edges() {
    std::copy_n(&pressure_[columns_], columns_, &pressure_[0]);
    std::copy_n(&pressure_[(rows_ - 2) * columns_], columns_, &pressure_[(rows_ - 1) * columns_]);
    for (int i = 0; i < std::ssize(pressure_); i += columns_) {
      pressure_[i] = pressure_[i + 1];
      pressure_[i + columns_ - 1] = pressure_[i + columns_ - 2];
    }
  }

  const int columns_, rows_;
  std::vector<float> supply_, demand_, pressure_;
};
