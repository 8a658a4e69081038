// Gives each block the free site that is nearest to its place in the floor plan.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <tuple>
#include <utility>
#include <vector>

#include "design.h"
#include "floor_plan.h"
#include "occupancy.h"

// A slice's flip-flops share one control set, so it is worth this detour to claim no new slice.
constexpr float kFreshSliceNs = 0.1f;

// Its site is kNone if there is none.
inline Move nearest_room(const Design& design, const Occupancy& occupancy, int block, Point wanted) {
  const Block& b = design.blocks[block];
  const bool claims = b.one_lane && b.rows[0].control_set != kNone;
  Move best = {block, kNone, 0};
  float least = INFINITY;
  for (float reach = 2 * kFreshSliceNs; best.site == kNone; reach *= 2) {
    const auto span = [&](float middle, float ns_per_tile, int tiles) {
      return std::pair(std::max(0, static_cast<int>((middle - reach) / ns_per_tile)),
                       std::min(tiles, static_cast<int>((middle + reach) / ns_per_tile) + 1));
    };
    const auto [left, right] = span(wanted.x, kNsPerColumn, design.width);
    const auto [top, bottom] = span(wanted.y, kNsPerRow, design.height);
    for (int y = top; y < bottom; y++)
      for (int x = left; x < right; x++)
        for (int site : design.sites_at[y * design.width + x]) {
          const Point at = design.point_of(design.sites[site]);
          float ns = std::abs(at.x - wanted.x) + std::abs(at.y - wanted.y);
          if (claims && ns < least && occupancy.control_set(site) == kNone) ns += kFreshSliceNs;
          for (int lane = 0; ns < least && lane < (b.one_lane ? kLanes : 1); lane++)
            if (occupancy.fits({block, site, lane})) least = ns, best = {block, site, lane};
        }
    if (right - left == design.width && bottom - top == design.height) break;
  }
  return best;
}

// The last blocks to settle may have landed far off. Trading sites shares the distance out.
inline void even_out(const Design& design, Occupancy& occupancy, const FloorPlan& plan,
                     const std::vector<int>& blocks) {
  const auto strain = [&](int block, int site) {
    const Point at = design.point_of(design.sites[site]), wanted = plan.at(block);
    return (at.x - wanted.x) * (at.x - wanted.x) + (at.y - wanted.y) * (at.y - wanted.y);
  };
  for (bool traded = true; std::exchange(traded, false);)
    for (int a : blocks)
      for (int b : blocks) {
        const int of_a = design.blocks[a].site, of_b = design.blocks[b].site;
        if (design.blocks[a].kind != design.blocks[b].kind || design.rows_of(a) != design.rows_of(b) ||
            strain(a, of_b) + strain(b, of_a) >= 0.99f * (strain(a, of_a) + strain(b, of_b)))
          continue;
        occupancy.remove(a), occupancy.remove(b);
        occupancy.put({a, of_b, 0}), occupancy.put({b, of_a, 0});
        traded = true;
      }
}

// The blocks that go in slices, or the others: the tallest first, and flip-flops before lone LUTs.
// Gives whether all found room.
inline bool settle(const Design& design, Occupancy& occupancy, const FloorPlan& plan, bool in_slices) {
  std::vector<int> order;
  for (int block = 0; block < std::ssize(design.blocks); block++)
    if ((design.blocks[block].kind == kSlice) == in_slices) order.push_back(block);
  std::ranges::stable_sort(order, std::greater(), [&](int block) {
    const Block& b = design.blocks[block];
    const bool has_lut = b.rows[0].slots % (1 << kLanes), has_flip_flop = b.rows[0].slots >> kLanes;
    return std::tuple(!b.one_lane, b.rows.size(), has_flip_flop, has_lut);
  });
  for (int block : order) {
    const Move move = nearest_room(design, occupancy, block, plan.at(block));
    if (move.site == kNone) return false;
    occupancy.put(move);
  }
  if (!in_slices) even_out(design, occupancy, plan, order);
  return true;
}
