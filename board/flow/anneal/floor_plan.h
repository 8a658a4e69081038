// A floor plan: where each block would best lie, if blocks could overlap a little and lie anywhere.
//
// All start in one heap. Their wires pull them together, and a rising pressure drives them apart.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <random>
#include <utility>
#include <vector>

#include "design.h"
#include "pressure.h"
#include "timing.h"

class FloorPlan {
 public:
  FloorPlan(Design& design, std::mt19937& random) : design_(design), bodies_(design.blocks.size()) {
    for (int resource = 0; resource < kResources; resource++) offer(resource);
    const auto near = [&](float middle, float reach) {
      return middle + reach * (static_cast<float>(random() % 2001) / 1000 - 1);
    };
    const Point heap = design.point_of(design.sites[random() % design.sites.size()]);
    for (Body& body : bodies_) body.at = {near(heap.x, 0.3f), near(heap.y, 0.3f)};
  }

  // Goes on until no more than this share of the slices' contents is in excess. Gives the period.
  float spread(float wanted_excess) {
    float period_ns = 0;
    const auto length = [&](const Wire& wire) {
      const Point from = locate(wire.from), to = locate(wire.to);
      return std::abs(to.x - from.x) + std::abs(to.y - from.y);
    };
    for (int step = 0; step < kMostSteps; step++) {
      if (step >= kStepsPerTiming && excess_ <= wanted_excess) break;
      if (step % kStepsPerTiming == 0)
        period_ns = reweigh(design_, std::lerp(kLastSharpness, kFirstSharpness, excess_), length);
      pull();
      push();
      move();
    }
    return period_ns;
  }

  Point at(int block) const { return bodies_[block].at; }
  void pin(int block, Point at) { bodies_[block] = {.at = at, .pinned = true}; }

 private:
  enum Resource { kLuts, kFlipFlops, kInputs, kDsps, kMemories, kResources };

  // All found by trial, on the signing core.
  static constexpr int kMostSteps = 1000, kStepsPerTiming = 4;
  static constexpr float kMomentum = 0.93f, kPace = 0.7f;
  static constexpr float kFirstSharpness = 4, kLastSharpness = 14;
  static constexpr float kFirstRounding = 0.6f, kLastRounding = 0.06f;
  // A pressure grows stronger with each step in which its excess is near that of the slices. A DSP
  // block or a memory has far more wires than a slice, so it needs far more.
  static constexpr float kFirstStrength = 0.02f, kStrengthOfBlocks = 150;
  static constexpr float kGrowth = 1.012f, kAmongTheShortest = 0.7f;

  struct Body {
    Point at, speed = {}, slope = {};
    float stiffness = 0;  // bounds how fast the slope changes, and so the step
    bool pinned = false;
  };

  // What one row of a block needs of a resource.
  struct Need {
    int block, row;
    float amount;
  };

  static float need_of(int resource, int kind, const Row& row) {
    if (kind != kSlice) return resource == (kind == kDsp ? kDsps : kMemories);
    const auto slots = static_cast<unsigned>(row.slots);
    const std::array<int, kResources> needs = {std::popcount(slots % (1 << kLanes)),
                                               std::popcount(slots >> kLanes), row.inputs};
    return static_cast<float>(needs[resource]);
  }

  // A site offers less than it has, to leave room for wires, unless the design needs it all.
  void offer(int resource) {
    float needed = 0;
    for (int block = 0; block < std::ssize(bodies_); block++)
      for (int row = 0; row < design_.rows_of(block); row++) {
        const Block& b = design_.blocks[block];
        const float amount = need_of(resource, b.kind, b.rows[row]);
        if (amount > 0) needs_[resource].push_back({block, row, amount});
        needed += amount;
      }
    const int kind = resource == kDsps ? kDsp : resource == kMemories ? kMemory : kSlice;
    const std::array<float, kResources> usual = {3.4f, 3, 12, 1, 1};
    const auto sites = static_cast<float>(std::ranges::count(design_.sites, kind, &Site::kind));
    const float each = std::max(usual[resource], 1.04f * needed / std::max(sites, 1.0f));
    Pressure& pressure = pressures_.emplace_back(design_);
    for (const Site& site : design_.sites)
      if (site.kind == kind) pressure.supply(design_.point_of(site), each);
    // In bins' worth, so that one strength suits every resource.
    units_[resource] = std::max(pressure.greatest_supply(), 1.0f);
    strengths_[resource] = kFirstStrength * (kind == kSlice ? 1 : kStrengthOfBlocks);
  }

  Point locate(const End& end) const {
    if (end.block == kNone) return design_.point_of(end);
    const Point lowest = bodies_[end.block].at;
    return {lowest.x, lowest.y - static_cast<float>(end.row) * row_ns(end.block)};
  }

  // With a share of the rows that carry clocks.
  float row_ns(int block) const {
    return (design_.blocks[block].kind == kDsp ? 2.6f : 1.04f) * kNsPerRow;
  }

  // A wire's length is rounded off near zero, and less so as the plan sharpens.
  void pull() {
    const float rounding = kLastRounding + kFirstRounding * excess_ * excess_;
    for (const Wire& wire : design_.wires) {
      if (wire.from.block == wire.to.block) continue;
      const Point from = locate(wire.from), to = locate(wire.to);
      const float weight = wire.length_weight + wire.timing_weight;
      const float dx = to.x - from.x, dy = to.y - from.y;
      const float kx = weight / (std::abs(dx) + rounding), ky = weight / (std::abs(dy) + rounding);
      for (const auto& [block, sign] : {std::pair(wire.from.block, -1.0f), {wire.to.block, 1.0f}}) {
        if (block == kNone) continue;
        Body& body = bodies_[block];
        body.slope.x += sign * kx * dx;
        body.slope.y += sign * ky * dy;
        body.stiffness += std::max(kx, ky);
      }
    }
  }

  void push() {
    std::array<float, kResources> excesses = {};
    for (int resource = 0; resource < kResources; resource++) {
      if (needs_[resource].empty()) continue;
      Pressure& pressure = pressures_[resource];
      for (const Need& need : needs_[resource])
        pressure.demand(locate({need.block, need.row, 0, 0}), need.amount);
      excesses[resource] = pressure.settle();
      for (const Need& need : needs_[resource]) {
        const Point slope = pressure.slope(locate({need.block, need.row, 0, 0}));
        const float share = strengths_[resource] * need.amount / units_[resource];
        const float force = share / units_[resource];
        Body& body = bodies_[need.block];
        body.slope.x += force * slope.x;
        body.slope.y += force * slope.y;
        body.stiffness += 2 * share / kBinNs;
      }
    }
    excess_ = std::max({excesses[kLuts], excesses[kFlipFlops], excesses[kInputs]});
    for (int resource = 0; resource < kResources; resource++)
      if (excesses[resource] > kAmongTheShortest * excess_) strengths_[resource] *= kGrowth;
  }

  void move() {
    const Point corner = design_.point_of(End{kNone, 0, design_.width - 1, design_.height - 1});
    for (int block = 0; block < std::ssize(bodies_); block++) {
      Body& body = bodies_[block];
      const Point slope = std::exchange(body.slope, {});
      const float stiffness = std::exchange(body.stiffness, 0);
      if (body.pinned || stiffness == 0) continue;
      const auto advance = [&](float& at, float& speed, float rise, float least, float most) {
        speed = std::clamp(kMomentum * speed - kPace * rise / stiffness, -kBinNs, kBinNs);
        at = std::min(std::max(at + speed, least), most);
      };
      const float height = static_cast<float>(design_.rows_of(block) - 1) * row_ns(block);
      advance(body.at.x, body.speed.x, slope.x, 0, corner.x);
      advance(body.at.y, body.speed.y, slope.y, height, corner.y);
    }
  }

  Design& design_;
  std::vector<Body> bodies_;
  std::vector<Pressure> pressures_;
  std::array<std::vector<Need>, kResources> needs_;
  std::array<float, kResources> units_, strengths_;
  float excess_ = 1;
};
