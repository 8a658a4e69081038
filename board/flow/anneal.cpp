// Timing-driven placement by simulated annealing: anneal SEED EFFORT PROBLEM SOLUTION.
//
// placement.py writes the problem, in the order of the readers below, and knows the device. Here a
// block is a rigid stack of sites' slots, and the cost is a weighted sum of wire lengths, plus
// the price of congestion. The weights follow a timing analysis of the placement so far.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <future>
#include <iostream>
#include <map>
#include <numeric>
#include <random>
#include <string>
#include <utility>
#include <vector>

namespace {

// A slice has four lanes, each with a LUT slot (0 to 3) and a flip-flop slot (4 to 7).
constexpr int kLanes = 4, kSlots = 8, kNone = -1;

// The delay of a routed wire in ns, fitted to nextpnr's results: a constant, and so much per tile.
constexpr float kWireNs = 0.45f, kNsPerColumn = 0.022f, kNsPerRow = 0.045f;

// The schedule, found by trial on an arithmetic datapath. A temperature is a weighted length.
constexpr float kFirstTemperature = 10, kLastTemperature = 0.02f, kCooling = 0.92f;
constexpr float kWantedAcceptance = 0.22f;  // the range of the moves shrinks to keep this share
constexpr int kTimingsPerStep = 6;

// Chains decide the floor plan, but are few, and their many wires would freeze them long before the
// logic around them. So they are drawn more often, and are hotter by a power of their height.
constexpr int kTicketsOfAChain = 16;
constexpr float kHeatExponent = 1.2f;

// A wire's timing weight tends to kTimingGain * criticality ^ sharpness, which rises as it cools.
// It remembers its past, or the wires would take turns at being critical.
constexpr float kTimingGain = 5, kMemory = 0.9f, kGreatestPull = 50;
constexpr float kFirstSharpness = 2, kLastSharpness = 22;
constexpr int kOneWireInSoManyIsCritical = 50;

// A row has fewer tracks than a column, and the router runs out of those first. A wire pays a toll
// for crossing a tile, which grows as the cube of the demand there, taken over the rows nearby.
constexpr float kTracksOfARow = 45, kToll = 1, kGreatestToll = 8;
constexpr int kRowsOfADetour = 4;

// Nor can a tile's switch box feed all the inputs of two slices full of wide LUTs. The inputs past
// this many cost so much, squared.
constexpr int kSlice = 0, kEasyInputsOfATile = 24;
constexpr float kCrowdingCost = 0.02f;

// On a crowded device most moves of lone cells are blocked, and their wires stay long. They are also
// far cheaper than a chain's, so half of the ordinary moves give way to this many for each one left.
constexpr int kLoneMovesIfCrowded = 8;
// There, the inputs of a tile past this many count again, so many times.
constexpr int kJammedInputsOfATile = 30, kJamFactor = 3;

// Now and then two coupled chains freeze far from the rest. The best of several starts is kept.
constexpr unsigned kStarts = 3;

struct Site {
  int kind, x, y;
  int above;  // how many sites continue this one's carry chain or cascade; they follow it in order
};

struct Row {
  int slots;        // a bit mask
  int control_set;  // of its flip-flops, which all those of a slice must share, or kNone
  int inputs;       // the nets that it needs from the tile's switch box
};

struct Block {
  int kind;
  bool one_lane;  // it fits any lane of one slice, and its mask is that for lane 0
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

struct Move {
  int block, site, lane;
};

std::istream& operator>>(std::istream& in, Site& s) {
  return in >> s.kind >> s.x >> s.y >> s.above;
}
std::istream& operator>>(std::istream& in, Row& r) {
  return in >> r.slots >> r.control_set >> r.inputs;
}
std::istream& operator>>(std::istream& in, End& e) { return in >> e.block >> e.row >> e.x >> e.y; }
std::istream& operator>>(std::istream& in, Wire& w) {
  return in >> w.from >> w.to >> w.length_weight;
}
std::istream& operator>>(std::istream& in, Edge& e) {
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

std::istream& operator>>(std::istream& in, Block& b) {
  return in >> b.kind >> b.one_lane >> b.rows;
}

[[noreturn]] void fail(const char* reason) {
  std::cerr << reason << "\n";
  std::exit(1);
}

struct Solution {
  float period_ns = INFINITY;
  std::vector<Move> positions;
};

class Annealer {
 public:
  Annealer(std::istream& in, unsigned seed) : random_(seed) {
    if (!(in >> sites_ >> blocks_ >> wires_ >> nodes_ >> edges_)) fail("the problem is malformed");
    index();
    scatter();
  }

  Solution run(float effort) {
    Solution best;
    if (blocks_.empty()) return best;
    // The number of moves grows as in VPR (Betz and Rose, 1997).
    const long moves =
        std::lround(effort * std::pow(blocks_.size(), 4.0 / 3) / kTimingsPerStep / (1 + crowded_)) +
        50;
    float range = static_cast<float>(height_);
    for (temperature_ = kFirstTemperature; temperature_ > kLastTemperature;
         temperature_ *= kCooling) {
      const float progress = std::log(temperature_ / kFirstTemperature) /
                             std::log(kLastTemperature / kFirstTemperature);
      long accepted = 0;
      for (int round = 0; round < kTimingsPerStep; round++) {
        set_tolls();
        const float period_ns = reweigh(std::lerp(kFirstSharpness, kLastSharpness, progress));
        for (Wire& wire : wires_) wire.cost = cost(wire);
        // An earlier placement may look as fast, but its longer wires would congest the router.
        if (progress > 0.95f && period_ns < best.period_ns) best = {period_ns, positions()};
        for (long move = 0; move < moves; move++) {
          accepted += attempt(static_cast<int>(range));
          for (int more = 0; crowded_ && more < kLoneMovesIfCrowded; more++)
            attempt_lone(static_cast<int>(range));
        }
      }
      const float rate = static_cast<float>(accepted) / static_cast<float>(moves * kTimingsPerStep);
      range = std::clamp(range * (1 - kWantedAcceptance + rate), 3.0f, static_cast<float>(height_));
    }
    return best;
  }

 private:
  int below(size_t bound) { return static_cast<int>(random_() % bound); }
  int height(int block) const { return static_cast<int>(blocks_[block].rows.size()); }

  int height_at(int site) const {
    return occupants_[site][0] == kNone ? 0 : height(occupants_[site][0]);
  }

  void index() {
    for (const Site& site : sites_) {
      width_ = std::max(width_, site.x + 1);
      height_ = std::max(height_, site.y + 1);
    }
    for (const Wire& wire : wires_)
      for (const End& end : {wire.from, wire.to}) height_ = std::max(height_, end.y + 1);
    prices_ = tolls_ = std::vector(height_, std::vector<float>(width_));
    sites_at_.resize(width_ * height_);
    inputs_at_.resize(width_ * height_);
    for (int i = 0; i < std::ssize(sites_); i++)
      sites_at_[sites_[i].y * width_ + sites_[i].x].push_back(i);
    std::array<int, kSlots> empty;
    empty.fill(kNone);
    occupants_.assign(sites_.size(), empty);
    for (int i = 0; i < std::ssize(wires_); i++) {
      const int from = wires_[i].from.block, to = wires_[i].to.block;
      if (from != kNone) blocks_[from].wires.push_back(i);
      if (to != kNone && to != from) blocks_[to].wires.push_back(i);
    }
    last_counted_.assign(wires_.size(), 0);
    for (int i = 0; i < std::ssize(blocks_); i++) {
      lottery_.insert(lottery_.end(), blocks_[i].one_lane ? 1 : kTicketsOfAChain, i);
      blocks_[i].heat = std::pow(static_cast<float>(height(i)), kHeatExponent);
    }
  }

  void scatter() {
    std::vector<int> order(blocks_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, [&](int a, int b) {
      return std::pair(!blocks_[a].one_lane, height(a)) >
             std::pair(!blocks_[b].one_lane, height(b));
    });
    // On a crowded device, scattered flip-flops would claim every slice for their control sets and
    // leave none for the rest. There, each joins the last of its kind while that slice has room.
    const auto lone_flip_flops = std::ranges::count_if(
        blocks_, [](const Block& b) { return b.one_lane && b.rows[0].control_set != kNone; });
    crowded_ = 4 * lone_flip_flops > 3 * std::ssize(sites_);
    std::map<int, int> last_site;
    for (int block : order) {
      const int wanted = blocks_[block].one_lane ? blocks_[block].rows[0].control_set : kNone;
      if (crowded_ && last_site.contains(wanted))
        for (int lane = 0; lane < kLanes && !insert({block, last_site[wanted], lane});) lane++;
      for (size_t tries = 0; blocks_[block].site == kNone; tries++) {
        if (tries > 100 * sites_.size()) fail("no room: the design needs one of nextpnr's placers");
        insert({block, below(sites_.size()), blocks_[block].one_lane ? below(kLanes) : 0});
      }
      if (wanted != kNone) last_site[wanted] = blocks_[block].site;
    }
  }

  std::vector<Move> positions() const {
    std::vector<Move> all;
    for (int i = 0; i < std::ssize(blocks_); i++)
      all.push_back({i, blocks_[i].site, blocks_[i].lane});
    return all;
  }

  // ---- Occupancy

  int control_set(int site) const {
    for (int slot = kLanes; slot < kSlots; slot++)
      if (const int other = occupants_[site][slot]; other != kNone)
        if (const int found = blocks_[other].rows[site - blocks_[other].site].control_set;
            found != kNone)
          return found;
    return kNone;
  }

  int crowding(int inputs) const {
    const int excess = std::max(0, inputs - kEasyInputsOfATile);
    const int jam = crowded_ ? std::max(0, inputs - kJammedInputsOfATile) : 0;
    return excess * excess + kJamFactor * jam * jam;
  }

  void mark(int block, int occupant) {
    const Block& b = blocks_[block];
    for (int row = 0; row < height(block); row++) {
      for (int slot = 0; slot < kSlots; slot++)
        if (b.rows[row].slots << b.lane >> slot & 1) occupants_[b.site + row][slot] = occupant;
      if (b.kind != kSlice) continue;
      int& inputs = inputs_at_[sites_[b.site + row].y * width_ + sites_[b.site + row].x];
      crowding_ -= crowding(inputs);
      inputs += occupant == kNone ? -b.rows[row].inputs : b.rows[row].inputs;
      crowding_ += crowding(inputs);
    }
  }

  bool in_bounds(int block, int site) const {
    return site >= 0 && site < std::ssize(sites_) && sites_[site].kind == blocks_[block].kind &&
           sites_[site].above >= height(block) - 1;
  }

  bool insert(const Move& move) {
    if (!in_bounds(move.block, move.site)) return false;
    Block& block = blocks_[move.block];
    for (int row = 0; row < height(move.block); row++) {
      const int slots = block.rows[row].slots, wanted = block.rows[row].control_set;
      for (int slot = 0; slot < kSlots; slot++)
        if (slots << move.lane >> slot & 1 && occupants_[move.site + row][slot] != kNone)
          return false;
      if (wanted == kNone) continue;
      if (const int found = control_set(move.site + row); found != kNone && found != wanted)
        return false;
    }
    block.site = move.site;
    block.lane = move.lane;
    mark(move.block, move.block);
    return true;
  }

  // ---- Cost

  std::pair<int, int> locate(const End& end) const {
    if (end.block == kNone) return {end.x, end.y};
    const Site& site = sites_[blocks_[end.block].site + end.row];
    return {site.x, site.y};
  }

  // In nanoseconds beyond kWireNs.
  float length(const Wire& wire) const {
    const auto [x0, y0] = locate(wire.from);
    const auto [x1, y1] = locate(wire.to);
    return kNsPerColumn * static_cast<float>(std::abs(x1 - x0)) +
           kNsPerRow * static_cast<float>(std::abs(y1 - y0));
  }

  // Half of a wire is taken to run along the row of each end.
  float cost(const Wire& wire) const {
    const auto [x0, y0] = locate(wire.from);
    const auto [x1, y1] = locate(wire.to);
    const float both = tolls_[y0][x1] - tolls_[y0][x0] + tolls_[y1][x1] - tolls_[y1][x0];
    return (wire.length_weight + wire.timing_weight) * length(wire) +
           wire.length_weight * std::abs(both) / 2;
  }

  void set_tolls() {
    // By row and column, how much the demand rises there from left to right.
    std::vector rises(height_, std::vector<float>(width_));
    for (const Wire& wire : wires_) {
      const auto [x0, y0] = locate(wire.from);
      const auto [x1, y1] = locate(wire.to);
      for (int y : {y0, y1}) {
        rises[y][std::min(x0, x1)] += wire.length_weight / 2;
        rises[y][std::max(x0, x1)] -= wire.length_weight / 2;
      }
    }
    std::vector<float> demands;
    for (int y = 0; y < height_; y++) {
      const int first = std::max(0, y - kRowsOfADetour);
      const int last = std::min(height_ - 1, y + kRowsOfADetour);
      float tracks = 0;
      for (int x = 0; x < width_; x++) {
        for (int row = first; row <= last; row++) tracks += rises[row][x];
        demands.push_back(tracks / static_cast<float>(last - first + 1));
      }
    }
    // While the placement is still scattered, everywhere is short of tracks: only the worst pays.
    std::vector<float> sorted = demands;
    const auto busy = sorted.end() - 1 - std::ssize(sorted) / 10;
    std::ranges::nth_element(sorted, busy);
    for (int y = 0; y < height_; y++)
      for (int x = 1; x < width_; x++) {
        const float load = demands[y * width_ + x - 1] / std::max(*busy, kTracksOfARow);
        const float wanted = kNsPerColumn * std::min(kToll * load * load * load, kGreatestToll);
        prices_[y][x] = std::lerp(wanted, prices_[y][x], kMemory);
        tolls_[y][x] = tolls_[y][x - 1] + prices_[y][x];
      }
  }

  // Analyses the timing, updates the weights, and gives the period.
  float reweigh(float sharpness) {
    auto delay = [&](const Edge& edge) {
      return edge.ns + (edge.wire == kNone ? 0 : kWireNs + length(wires_[edge.wire]));
    };
    std::vector<float> before(nodes_, -INFINITY), after(nodes_, -INFINITY);
    before[0] = after[1] = 0;
    for (const Edge& edge : edges_)
      before[edge.to] = std::max(before[edge.to], before[edge.from] + delay(edge));
    std::vector<float> longest_through(wires_.size());
    for (auto edge = edges_.rbegin(); edge != edges_.rend(); ++edge) {
      const float onward = delay(*edge) + after[edge->to];
      after[edge->from] = std::max(after[edge->from], onward);
      if (edge->wire != kNone)
        longest_through[edge->wire] = std::max(0.0f, before[edge->from] + onward);
    }
    if (wires_.empty()) return before[1];

    // Criticality is relative to the bulk of the slow paths, so that a straggler pulls far harder.
    std::vector<float> sorted = longest_through;
    const auto typical = sorted.end() - 1 - std::ssize(sorted) / kOneWireInSoManyIsCritical;
    std::ranges::nth_element(sorted, typical);
    for (size_t i = 0; i < wires_.size(); i++) {
      const float criticality = longest_through[i] / std::max(*typical, kWireNs);
      const float pull = kTimingGain * std::min(std::pow(criticality, sharpness), kGreatestPull);
      wires_[i].timing_weight = std::lerp(pull, wires_[i].timing_weight, kMemory);
    }
    return before[1];
  }

  // ---- Moves

  int site_near(int kind, int centre_x, int centre_y, int range) {
    // Widening the search lets a block of a rare kind reach the next column of that kind.
    for (int tries = 0; tries < 400; tries++) {
      const int reach = range + tries / 8;
      const int x = centre_x + below(4 * reach + 1) - 2 * reach;
      const int y = centre_y + below(2 * reach + 1) - reach;
      if (x < 0 || x >= width_ || y < 0 || y >= height_) continue;
      const std::vector<int>& here = sites_at_[y * width_ + x];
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
    const auto [near_x, near_y] = locate(outgoing ? wire.from : wire.to);
    const auto [far_x, far_y] = locate(outgoing ? wire.to : wire.from);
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
      const int other = occupants_[target][slot];
      if (b.rows[0].slots << lane >> slot & 1 && other != kNone && blocks_[other].one_lane)
        add_move(other, b.site, b.lane);
    }
  }

  void add_contents(int first_site, int count, int shift) {
    for (int site = first_site; site < first_site + count; site++)
      for (int other : occupants_[site])
        if (other != kNone) add_move(other, blocks_[other].site + shift, blocks_[other].lane);
  }

  bool cuts_a_block(int upper_site) const {
    if (upper_site < 0 || upper_site >= std::ssize(sites_)) return false;
    const int block = occupants_[upper_site][0];
    return block != kNone && blocks_[block].site < upper_site;
  }

  // Everything in the block's sites goes along, and what is in the way takes the sites left free.
  void propose_site_swap(int block, int target) {
    int origin = blocks_[block].site, rows = height(block);
    const int shift = target - origin;
    add_move(block, target, blocks_[block].lane);
    // Both stretches grow until they hold whole blocks only.
    while (cuts_a_block(origin) || cuts_a_block(origin + shift)) origin--, rows++;
    while (cuts_a_block(origin + rows) || cuts_a_block(origin + rows + shift)) rows++;
    if (std::abs(shift) < rows) origin = blocks_[block].site, rows = height(block);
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
    if (!in_bounds(block, target) || target == blocks_[block].site) return false;
    moves_.clear();
    if (one_lane && below(8)) {
      propose_lane_swap(block, target);
    } else if (one_lane && (height_at(target) > 1 || height_at(blocks_[block].site) > 1)) {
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
    if (!in_bounds(block, target) || target == blocks_[block].site) return;
    moves_.clear();
    propose_lane_swap(block, target);
    try_moves();
  }

  bool try_moves() {
    undo_.clear();
    const int crowding_before = crowding_;
    for (const Move& move : moves_) {
      undo_.push_back({move.block, blocks_[move.block].site, blocks_[move.block].lane});
      mark(move.block, kNone);
    }
    size_t inserted = 0;
    while (inserted < moves_.size() && insert(moves_[inserted])) inserted++;
    if (inserted == moves_.size() && worth_taking(crowding_ - crowding_before)) {
      for (const auto& [index, now] : new_costs_) wires_[index].cost = now;
      return true;
    }
    while (inserted) mark(moves_[--inserted].block, kNone);
    for (const Move& move : undo_) {
      blocks_[move.block].site = move.site;
      blocks_[move.block].lane = move.lane;
      mark(move.block, move.block);
    }
    return false;
  }

  std::mt19937 random_;  // the standard fixes its output, unlike that of the distributions
  std::vector<Site> sites_;
  std::vector<Block> blocks_;
  std::vector<Wire> wires_;
  std::vector<Edge> edges_;
  int nodes_ = 0, width_ = 0, height_ = 0, crowding_ = 0;
  bool crowded_ = false;
  float temperature_ = 0;
  long attempts_ = 0;
  std::vector<std::vector<int>> sites_at_;
  std::vector<std::array<int, kSlots>> occupants_;
  std::vector<std::vector<float>> prices_, tolls_;  // of a tile, and summed from the left
  std::vector<int> inputs_at_, lottery_;
  std::vector<long> last_counted_;
  std::vector<Move> moves_, undo_;
  std::vector<std::pair<int, float>> new_costs_;
};

}  // namespace

int main(int argc, char** argv) {
  if (argc != 5) fail("usage: anneal SEED EFFORT PROBLEM SOLUTION");
  const auto seed = static_cast<unsigned>(std::stoul(argv[1]));
  std::vector<std::future<Solution>> runs;
  for (unsigned start = 0; start < kStarts; start++)
    runs.push_back(std::async(std::launch::async, [=] {
      std::ifstream problem(argv[3]);
      return Annealer(problem, seed * kStarts + start).run(std::stof(argv[2]));
    }));
  Solution best;
  for (unsigned start = 0; start < kStarts; start++) {
    Solution found = runs[start].get();
    std::cout << "start " << start << ": a period of about " << found.period_ns << " ns\n";
    if (found.period_ns < best.period_ns) best = std::move(found);
  }
  std::ofstream solution(argv[4]);
  for (const Move& move : best.positions) solution << move.site << " " << move.lane << "\n";
  if (!solution.flush()) fail("cannot write the solution");
}
