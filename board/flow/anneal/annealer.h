// Improves a placement by simulated annealing.
//
// The cost is a weighted sum of wire lengths, plus the price of congestion.
#pragma once

#include <algorithm>
#include <cmath>
#include <random>
#include <utility>
#include <vector>

#include "design.h"
#include "floor_plan.h"
#include "occupancy.h"
#include "settling.h"
#include "timing.h"
#include "tolls.h"

// The schedule, found by trial on an arithmetic datapath. A temperature is a weighted length.
// The first is too low to melt the floor plan.
constexpr float kFirstTemperature = 0.3f, kLastTemperature = 0.02f, kCooling = 0.92f;
constexpr float kFirstSharpness = 12, kLastSharpness = 22;
constexpr float kFirstRange = 6, kMovesAgainstVpr = 0.3f;
constexpr float kWantedAcceptance = 0.22f;  // the range of the moves shrinks to keep this share
constexpr int kTimingsPerStep = 6;

// Chains are few, and their many wires would freeze them long before the logic around them. So they
// are drawn more often, and are hotter by a power of their height.
constexpr int kTicketsOfAChain = 16;
constexpr float kHeatExponent = 1.2f;

constexpr float kCrowdingCost = 0.02f;  // of each unit of Occupancy::crowding

// On a crowded device most moves of lone cells are blocked, and their wires stay long. They are far
// cheaper than a chain's, so half of the ordinary moves give way to this many for each one left.
constexpr int kLoneMovesIfCrowded = 8;

// The shares of the slices' contents that may overlap, when the floor plan is that far.
constexpr float kExcessBeforePinning = 0.22f, kLastExcess = 0.17f;

// Then their operands and products run up and down beside them, and use up the columns' tracks too.
inline bool fills_the_dsp_columns(const Design& design) {
  long used = 0;
  for (const Block& block : design.blocks) used += block.kind == kDsp ? std::ssize(block.rows) : 0;
  return 4 * used > 3 * std::ranges::count(design.sites, kDsp, &Site::kind);
}

struct Solution {
  float period_ns = INFINITY;
  std::vector<Move> positions;
};

class Annealer {
 public:
  Annealer(const Design& design, unsigned seed) : random_(seed), design_(design) { index(); }

  // Gives the period that the plan promises, or infinity if some block finds no room. DSP blocks and
  // memories have few sites, so they take theirs first, and the rest then adapts.
  float follow_a_floor_plan() {
    FloorPlan plan(design_, random_);
    plan.spread(kExcessBeforePinning);
    if (!settle(design_, occupancy_, plan, /*in_slices=*/false)) return INFINITY;
    for (int block = 0; block < std::ssize(blocks_); block++)
      if (blocks_[block].site != kNone) plan.pin(block, design_.point_of(sites_[blocks_[block].site]));
    const float period_ns = plan.spread(kLastExcess);
    return settle(design_, occupancy_, plan, /*in_slices=*/true) ? period_ns : INFINITY;
  }

  Solution run(float effort) {
    Solution best;
    // The number of moves grows as in VPR (Betz and Rose, 1997).
    const double wanted = kMovesAgainstVpr * effort * std::pow(blocks_.size(), 4.0 / 3) / kTimingsPerStep;
    const long moves = std::lround(wanted / (1 + occupancy_.crowded())) + 50;
    const float widest = static_cast<float>(design_.height);
    float range = kFirstRange;
    for (temperature_ = kFirstTemperature; temperature_ > kLastTemperature;
         temperature_ *= kCooling) {
      const float progress = std::log(temperature_ / kFirstTemperature) /
                             std::log(kLastTemperature / kFirstTemperature);
      long accepted = 0;
      for (int round = 0; round < kTimingsPerStep; round++) {
        row_tolls_.update();
        if (prices_columns_) column_tolls_.update();
        const float period_ns = time_the_wires(std::lerp(kFirstSharpness, kLastSharpness, progress));
        for (Wire& wire : wires_) wire.cost = cost(wire);
        // An earlier placement may look as fast, but its longer wires would congest the router.
        if (progress > 0.95f && period_ns < best.period_ns) best = {period_ns, positions()};
        for (long move = 0; move < moves; move++) {
          accepted += attempt(static_cast<int>(range));
          for (int more = 0; occupancy_.crowded() && more < kLoneMovesIfCrowded; more++)
            attempt_lone(static_cast<int>(range));
        }
      }
      const float rate = static_cast<float>(accepted) / static_cast<float>(moves * kTimingsPerStep);
      range = std::clamp(range * (1 - kWantedAcceptance + rate), 3.0f, widest);
    }
    return best;
  }

 private:
  int below(size_t bound) { return static_cast<int>(random_() % bound); }

  void index() {
    last_counted_.assign(wires_.size(), 0);
    for (int i = 0; i < std::ssize(blocks_); i++) {
      lottery_.insert(lottery_.end(), blocks_[i].one_lane ? 1 : kTicketsOfAChain, i);
      blocks_[i].heat = std::pow(static_cast<float>(design_.rows_of(i)), kHeatExponent);
    }
  }

  float time_the_wires(float sharpness) {
    return reweigh(design_, sharpness, [&](const Wire& wire) { return design_.length(wire); });
  }

  std::vector<Move> positions() const {
    std::vector<Move> all;
    for (int i = 0; i < std::ssize(blocks_); i++)
      all.push_back({i, blocks_[i].site, blocks_[i].lane});
    return all;
  }

  float cost(const Wire& wire) const {
    const float along_rows =
        (wire.length_weight + wire.timing_weight) * design_.length(wire) + row_tolls_.of(wire);
    return prices_columns_ ? along_rows + column_tolls_.of(wire) : along_rows;
  }

  // ---- Moves

  int site_near(int kind, int centre_x, int centre_y, int range) {
    // Widening the search lets a block of a rare kind reach the next column of that kind.
    for (int tries = 0; tries < 400; tries++) {
      const int reach = range + tries / 8;
      const int x = centre_x + below(4 * reach + 1) - 2 * reach;
      const int y = centre_y + below(2 * reach + 1) - reach;
      if (x < 0 || x >= design_.width || y < 0 || y >= design_.height) continue;
      const std::vector<int>& here = design_.sites_at[y * design_.width + x];
      if (!here.empty() && sites_[here[0]].kind == kind) return here[below(here.size())];
    }
    return kNone;
  }

  // Mostly nearby. Sometimes anywhere along one of its wires, which rescues a block left behind.
  int choose_target(int index, int range) {
    const Block& block = blocks_[index];
    int x = sites_[block.site].x, y = sites_[block.site].y;
    if (block.wires.empty() || below(4)) return site_near(block.kind, x, y, below(2) ? range : 2);
    const Wire& wire = wires_[block.wires[below(block.wires.size())]];
    const bool outgoing = wire.from.block == index;
    const auto [near_x, near_y] = design_.locate(outgoing ? wire.from : wire.to);
    const auto [far_x, far_y] = design_.locate(outgoing ? wire.to : wire.from);
    const int quarters = 1 + below(4);
    x += (far_x - near_x) * quarters / 4;
    y += (far_y - near_y) * quarters / 4;
    return site_near(block.kind, x, y, 2);
  }

  void add_move(int block, int site, int lane) {
    if (block != kNone &&
        std::ranges::none_of(moves_, [&](const Move& m) { return m.block == block; }))
      moves_.push_back({block, site, lane});
  }

  void propose_lane_swap(int block, int target) {
    const Block& b = blocks_[block];
    const int lane = below(kLanes);
    add_move(block, target, lane);
    for (int slot = 0; slot < kSlots; slot++) {
      const int other = occupancy_.at(target)[slot];
      if (b.rows[0].slots << lane >> slot & 1 && other != kNone && blocks_[other].one_lane)
        add_move(other, b.site, b.lane);
    }
  }

  void add_contents(int first_site, int count, int shift) {
    for (int site = first_site; site < first_site + count; site++)
      for (int other : occupancy_.at(site))
        if (other != kNone) add_move(other, blocks_[other].site + shift, blocks_[other].lane);
  }

  bool cuts_a_block(int upper_site) const {
    if (upper_site < 0 || upper_site >= std::ssize(sites_)) return false;
    const int block = occupancy_.at(upper_site)[0];
    return block != kNone && blocks_[block].site < upper_site;
  }

  // Everything in the block's sites goes along, and what is in the way takes the sites left free.
  void propose_site_swap(int block, int target) {
    int origin = blocks_[block].site, rows = design_.rows_of(block);
    const int shift = target - origin;
    add_move(block, target, blocks_[block].lane);
    // Both stretches grow until they hold whole blocks only.
    while (cuts_a_block(origin) || cuts_a_block(origin + shift)) origin--, rows++;
    while (cuts_a_block(origin + rows) || cuts_a_block(origin + rows + shift)) rows++;
    if (std::abs(shift) < rows) origin = blocks_[block].site, rows = design_.rows_of(block);
    if (std::min(origin, origin + shift) < 0 ||
        std::max(origin, origin + shift) + rows > std::ssize(sites_))
      return;
    add_contents(origin, rows, shift);
    add_contents(origin + shift, rows, std::abs(shift) >= rows ? -shift : shift > 0 ? -rows : rows);
  }

  bool worth_taking(int added_crowding) {
    attempts_++;
    new_costs_.clear();
    float change = kCrowdingCost * static_cast<float>(added_crowding);
    for (const Move& move : moves_)
      for (int index : blocks_[move.block].wires) {
        if (std::exchange(last_counted_[index], attempts_) == attempts_) continue;
        const Wire& wire = wires_[index];
        const float now = cost(wire);
        new_costs_.emplace_back(index, now);
        change += now - wire.cost;
      }
    const float chance = static_cast<float>(below(1 << 24)) / (1 << 24);
    return change <= 0 || chance < std::exp(-change / temperature_ / blocks_[moves_[0].block].heat);
  }

  bool attempt(int range) {
    const int block = lottery_[below(lottery_.size())];
    const bool one_lane = blocks_[block].one_lane;
    const int target = choose_target(block, range);
    if (!design_.in_bounds(block, target) || target == blocks_[block].site) return false;
    moves_.clear();
    if (one_lane && below(8)) {
      propose_lane_swap(block, target);
    } else if (one_lane &&
               (occupancy_.rows_at(target) > 1 || occupancy_.rows_at(blocks_[block].site) > 1)) {
      return false;
    } else {
      propose_site_swap(block, target);
    }
    return try_moves();
  }

  void attempt_lone(int range) {
    const int block = below(blocks_.size());
    if (!blocks_[block].one_lane) return;
    const int target = choose_target(block, range);
    if (!design_.in_bounds(block, target) || target == blocks_[block].site) return;
    moves_.clear();
    propose_lane_swap(block, target);
    try_moves();
  }

  bool try_moves() {
    undo_.clear();
    const int crowding_before = occupancy_.crowding();
    for (const Move& move : moves_) {
      undo_.push_back({move.block, blocks_[move.block].site, blocks_[move.block].lane});
      occupancy_.remove(move.block);
    }
    size_t inserted = 0;
    while (inserted < moves_.size() && occupancy_.fits(moves_[inserted]))
      occupancy_.put(moves_[inserted++]);
    if (inserted == moves_.size() && worth_taking(occupancy_.crowding() - crowding_before)) {
      for (const auto& [index, now] : new_costs_) wires_[index].cost = now;
      return true;
    }
    while (inserted) occupancy_.remove(moves_[--inserted].block);
    for (const Move& move : undo_) occupancy_.put(move);
    return false;
  }

  std::mt19937 random_;  // the standard fixes its output, unlike that of the distributions
  Design design_;
  const std::vector<Site>& sites_ = design_.sites;
  std::vector<Block>& blocks_ = design_.blocks;
  std::vector<Wire>& wires_ = design_.wires;
  Occupancy occupancy_{design_};
  Tolls<kRows> row_tolls_{design_};
  Tolls<kColumns> column_tolls_{design_};
  const bool prices_columns_ = fills_the_dsp_columns(design_);
  float temperature_ = 0;
  long attempts_ = 0;
  std::vector<int> lottery_;
  std::vector<long> last_counted_;
  std::vector<Move> moves_, undo_;
  std::vector<std::pair<int, float>> new_costs_;
};
