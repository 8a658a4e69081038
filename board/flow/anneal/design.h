// The design being placed. placement.py writes it, in the order of the readers below, and knows the
// device. Here a block is a rigid stack of sites' slots.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <utility>
#include <vector>

// A slice has four lanes, each with a LUT slot (0 to 3) and a flip-flop slot (4 to 7).
constexpr int kLanes = 4, kSlots = 8, kNone = -1;

// The kinds of site, as blocks.py numbers them.
constexpr int kSlice = 0, kDsp = 1, kMemory = 2;

// The delay of a routed wire in ns, fitted to nextpnr's results: a constant, and so much per tile.
constexpr float kWireNs = 0.38f, kNsPerColumn = 0.022f, kNsPerRow = 0.045f;

// In ns of wire from the device's top left corner.
struct Point {
  float x, y;
};

struct Site {
  int kind, x, y;
  int above;  // how many sites continue this one's carry chain or cascade; they follow it in order
  bool stores;  // its LUTs can be RAM
};

struct Row {
  int slots;        // a bit mask
  int control_set;  // of its flip-flops, which all those of a slice must share, or kNone
  int inputs;       // the nets that it needs from the tile's switch box
};

struct Block {
  int kind;
  bool one_lane;  // it fits any lane of one slice, and its mask is that for lane 0
  bool stores;    // it is LUT RAM
  std::vector<Row> rows;
  std::vector<int> wires;
  float heat = 1;
  int site = kNone, lane = 0;
};

struct End {
  int block;  // kNone: a fixed point
  int row, x, y;
};

struct Wire {
  End from, to;
  float length_weight, timing_weight = 0, cost = 0;
};

// Edges are in topological order. Node 0 is the launching clock edge and node 1 the capturing one.
struct Edge {
  int from, to, wire;
  float ns;
};

inline std::istream& operator>>(std::istream& in, Site& s) {
  return in >> s.kind >> s.x >> s.y >> s.above >> s.stores;
}
inline std::istream& operator>>(std::istream& in, Row& r) {
  return in >> r.slots >> r.control_set >> r.inputs;
}
inline std::istream& operator>>(std::istream& in, End& e) {
  return in >> e.block >> e.row >> e.x >> e.y;
}
inline std::istream& operator>>(std::istream& in, Wire& w) {
  return in >> w.from >> w.to >> w.length_weight;
}
inline std::istream& operator>>(std::istream& in, Edge& e) {
  return in >> e.from >> e.to >> e.wire >> e.ns;
}

template <typename T>
std::istream& operator>>(std::istream& in, std::vector<T>& items) {
  size_t count = 0;
  in >> count;
  items.resize(count);
  for (T& item : items) in >> item;
  return in;
}

inline std::istream& operator>>(std::istream& in, Block& b) {
  return in >> b.kind >> b.one_lane >> b.stores >> b.rows;
}

[[noreturn]] inline void fail(const char* reason) {
  std::cerr << reason << "\n";
  std::exit(1);
}

struct Design {
  std::vector<Site> sites;
  std::vector<Block> blocks;
  std::vector<Wire> wires;
  std::vector<Edge> edges;
  std::vector<std::vector<int>> sites_at;  // by tile
  int nodes = 0, width = 0, height = 0;  // the last two in tiles

  explicit Design(std::istream& in) {
    if (!(in >> sites >> blocks >> wires >> nodes >> edges)) fail("the problem is malformed");
    for (const Site& site : sites) {
      width = std::max(width, site.x + 1);
      height = std::max(height, site.y + 1);
    }
    for (const Wire& wire : wires)
      for (const End& end : {wire.from, wire.to}) height = std::max(height, end.y + 1);
    sites_at.resize(width * height);
    for (int i = 0; i < std::ssize(sites); i++) sites_at[tile_of(i)].push_back(i);
    for (int i = 0; i < std::ssize(wires); i++) {
      const int from = wires[i].from.block, to = wires[i].to.block;
      if (from != kNone) blocks[from].wires.push_back(i);
      if (to != kNone && to != from) blocks[to].wires.push_back(i);
    }
  }

  int rows_of(int block) const { return static_cast<int>(blocks[block].rows.size()); }
  int tile_of(int site) const { return sites[site].y * width + sites[site].x; }

  static Point point_of(const auto& tile) {
    return {kNsPerColumn * static_cast<float>(tile.x), kNsPerRow * static_cast<float>(tile.y)};
  }

  bool in_bounds(int block, int site) const {
    return site >= 0 && site < std::ssize(sites) && sites[site].kind == blocks[block].kind &&
           sites[site].above >= rows_of(block) - 1 && (sites[site].stores || !blocks[block].stores);
  }

  std::pair<int, int> locate(const End& end) const {
    if (end.block == kNone) return {end.x, end.y};
    const Site& site = sites[blocks[end.block].site + end.row];
    return {site.x, site.y};
  }

  // In nanoseconds beyond kWireNs.
  float length(const Wire& wire) const {
    const auto [x0, y0] = locate(wire.from);
    const auto [x1, y1] = locate(wire.to);
    return kNsPerColumn * static_cast<float>(std::abs(x1 - x0)) +
           kNsPerRow * static_cast<float>(std::abs(y1 - y0));
  }
};
