// The wires' timing weights, from an analysis of the placement so far.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "design.h"

// A wire's timing weight tends to kTimingGain * criticality ^ sharpness, which rises with time.
// It remembers its past, or the wires would take turns at being critical.
constexpr float kTimingGain = 3, kWeightMemory = 0.9f, kGreatestPull = 50;
constexpr int kOneWireInSoManyIsCritical = 50;

// Analyses the timing, updates the weights, and gives the period.
inline float reweigh(Design& design, float sharpness, const auto& length_of) {
  std::vector<float> lengths(design.wires.size());
  std::ranges::transform(design.wires, lengths.begin(), length_of);
  auto delay = [&](const Edge& edge) {
    return edge.ns + (edge.wire == kNone ? 0 : kWireNs + lengths[edge.wire]);
  };
  std::vector<float> before(design.nodes, -INFINITY), after(design.nodes, -INFINITY);
  before[0] = after[1] = 0;
  for (const Edge& edge : design.edges)
    before[edge.to] = std::max(before[edge.to], before[edge.from] + delay(edge));
  std::vector<float> longest_through(design.wires.size());
  for (auto edge = design.edges.rbegin(); edge != design.edges.rend(); ++edge) {
    const float onward = delay(*edge) + after[edge->to];
    after[edge->from] = std::max(after[edge->from], onward);
    if (edge->wire != kNone)
      longest_through[edge->wire] = std::max(0.0f, before[edge->from] + onward);
  }
  if (design.wires.empty()) return before[1];

  // Criticality is relative to the bulk of the slow paths, so that a straggler pulls far harder.
  std::vector<float> sorted = longest_through;
  const auto typical = sorted.end() - 1 - std::ssize(sorted) / kOneWireInSoManyIsCritical;
  std::ranges::nth_element(sorted, typical);
  for (size_t i = 0; i < design.wires.size(); i++) {
    const float criticality = longest_through[i] / std::max(*typical, kWireNs);
    const float pull = kTimingGain * std::min(std::pow(criticality, sharpness), kGreatestPull);
    design.wires[i].timing_weight = std::lerp(pull, design.wires[i].timing_weight, kWeightMemory);
  }
  return before[1];
}
