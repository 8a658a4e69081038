// Which block has each slot, where another fits, and how crowded the tiles' inputs are.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "design.h"

// A tile's switch box cannot feed all the inputs of two slices full of wide LUTs. The inputs past
// this many count, squared.
constexpr int kEasyInputsOfATile = 24;
// On a crowded device, those past this many count again, so many times.
constexpr int kJammedInputsOfATile = 30, kJamFactor = 3;

struct Move {
  int block, site, lane;
};

class Occupancy {
 public:
  explicit Occupancy(Design& design) : design_(design), inputs_at_(design.width * design.height) {
    std::array<int, kSlots> empty;
    empty.fill(kNone);
    occupants_.assign(design.sites.size(), empty);
    const auto lone_flip_flops = std::ranges::count_if(
        design.blocks, [](const Block& b) { return b.one_lane && b.rows[0].control_set != kNone; });
    crowded_ = 4 * lone_flip_flops > 3 * std::ssize(design.sites);
  }

  bool crowded() const { return crowded_; }
  int crowding() const { return crowding_; }
  const std::array<int, kSlots>& at(int site) const { return occupants_[site]; }

  int rows_at(int site) const {
    return occupants_[site][0] == kNone ? 0 : design_.rows_of(occupants_[site][0]);
  }

  void remove(int block) { mark(block, kNone); }

  // For a place that is known to fit.
  void put(const Move& move) {
    design_.blocks[move.block].site = move.site;
    design_.blocks[move.block].lane = move.lane;
    mark(move.block, move.block);
  }

  bool fits(const Move& move) const {
    if (!design_.in_bounds(move.block, move.site)) return false;
    const Block& block = design_.blocks[move.block];
    for (int row = 0; row < design_.rows_of(move.block); row++) {
      const int slots = block.rows[row].slots, wanted = block.rows[row].control_set;
      for (int slot = 0; slot < kSlots; slot++)
        if (slots << move.lane >> slot & 1 && occupants_[move.site + row][slot] != kNone)
          return false;
      if (wanted == kNone) continue;
      if (const int found = control_set(move.site + row); found != kNone && found != wanted)
        return false;
    }
    return true;
  }

  int control_set(int site) const {
    for (int slot = kLanes; slot < kSlots; slot++)
      if (const int other = occupants_[site][slot]; other != kNone) {
        const Block& block = design_.blocks[other];
        if (const int found = block.rows[site - block.site].control_set; found != kNone)
          return found;
      }
    return kNone;
  }

 private:
  int crowding_of(int inputs) const {
    const int excess = std::max(0, inputs - kEasyInputsOfATile);
    const int jam = crowded_ ? std::max(0, inputs - kJammedInputsOfATile) : 0;
    return excess * excess + kJamFactor * jam * jam;
  }

  void mark(int block, int occupant) {
    const Block& b = design_.blocks[block];
    for (int row = 0; row < design_.rows_of(block); row++) {
      for (int slot = 0; slot < kSlots; slot++)
        if (b.rows[row].slots << b.lane >> slot & 1) occupants_[b.site + row][slot] = occupant;
      if (b.kind != kSlice) continue;
      int& inputs = inputs_at_[design_.tile_of(b.site + row)];
      crowding_ -= crowding_of(inputs);
      inputs += occupant == kNone ? -b.rows[row].inputs : b.rows[row].inputs;
      crowding_ += crowding_of(inputs);
    }
  }

  Design& design_;
  std::vector<std::array<int, kSlots>> occupants_;
  std::vector<int> inputs_at_;
  int crowding_ = 0;
  bool crowded_;
};
