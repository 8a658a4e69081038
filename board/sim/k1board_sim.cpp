#include "k1board_sim.h"

#include <deque>
#include <map>
#include <vector>

#include "Vbench.h"
#include "verilated.h"

namespace {
constexpr uint32_t kIncrementing = 1;
constexpr uint32_t kResetCycles = 8;
// Far more than formal.axi proves to be enough for a beat.
constexpr uint32_t kPatienceCycles = 64;
constexpr uint32_t kCyclesPerWait = 64;
constexpr uint32_t kPollLimit = 1u << 15;

uint32_t lane_shift(uint32_t address, uint32_t bytes, uint32_t beat) {
  return 8 * ((address + beat * bytes) % 4);
}

struct Window {
  k1board_sim *sim;
  uint32_t address;
  k1core_transport transport;
};

struct Frame {
  std::vector<uint8_t> bytes;
  uint64_t start;
};
}  // namespace

struct k1board_sim {
  VerilatedContext context;
  Vbench pins{&context};
  std::map<uint32_t, Window> windows;
  uint32_t next_id = 0;
  uint64_t edges = 0;
  std::deque<Frame> frames;

#if K1BOARD_HAS_STREAM
  size_t sent = 0;  // Of the first frame.
  bool stream_was_high = false;

  // An AXI4-Stream master on the design's stream clock.
  void drive_stream() {
    const bool rises = pins.stream_aclk && !stream_was_high;
    stream_was_high = pins.stream_aclk;
    if (!rises) return;
    if (pins.stream_tvalid && pins.stream_tready && ++sent == frames.front().bytes.size()) {
      frames.pop_front();
      sent = 0;
    }
    pins.stream_tvalid = !frames.empty() && frames.front().start <= edges;
    pins.stream_tdata = pins.stream_tvalid ? frames.front().bytes[sent] : 0;
    pins.stream_tlast = pins.stream_tvalid && sent + 1 == frames.front().bytes.size();
  }
#else
  void drive_stream() {}
#endif

  // The design's outputs come from registers, so before an edge they show what it will accept.
  void tick() {
    pins.clock = 0;
    pins.eval();
    pins.clock = 1;
    pins.eval();
    edges++;
    drive_stream();
  }

  // Chooses the port and the burst's ID.
  uint16_t begin(uint32_t address) {
    pins.port = address >> 31 != 0;
    pins.eval();
    next_id = (next_id + 0x2a5) % 0x1000;
    return static_cast<uint16_t>(next_id);
  }
};

bool k1board_sim_read(k1board_sim *sim, uint32_t address, uint32_t bytes, uint32_t beats,
                      uint32_t *words) {
  Vbench &pins = sim->pins;
  pins.arid = sim->begin(address);
  pins.araddr = address;
  pins.arlen = static_cast<uint8_t>(beats - 1);
  pins.arsize = static_cast<uint8_t>(bytes / 2);
  pins.arburst = kIncrementing;
  pins.arvalid = pins.rready = 1;
  bool good = true;
  uint32_t beat = 0;
  for (uint32_t cycle = 0; beat < beats && cycle < beats * kPatienceCycles; cycle++) {
    const bool address_taken = pins.arready;
    if (pins.rvalid) {
      good = good && pins.rid == pins.arid && pins.rresp == 0 && pins.rlast == (beat + 1 == beats);
      words[beat] = pins.rdata >> lane_shift(address, bytes, beat) & ~0u >> (32 - 8 * bytes);
      beat++;
    }
    sim->tick();
    if (address_taken) pins.arvalid = 0;
  }
  pins.arvalid = pins.rready = 0;
  return good && beat == beats;
}

bool k1board_sim_write(k1board_sim *sim, uint32_t address, uint32_t bytes, uint32_t beats,
                       const uint32_t *words) {
  Vbench &pins = sim->pins;
  pins.awid = sim->begin(address);
  pins.awaddr = address;
  pins.awlen = static_cast<uint8_t>(beats - 1);
  pins.awsize = static_cast<uint8_t>(bytes / 2);
  pins.awburst = kIncrementing;
  pins.awvalid = pins.bready = 1;
  bool answered = false, good = false;
  for (uint32_t cycle = 0, beat = 0; !answered && cycle < beats * kPatienceCycles; cycle++) {
    const uint32_t shift = lane_shift(address, bytes, beat);
    pins.wvalid = beat < beats;
    pins.wdata = pins.wvalid ? words[beat] << shift : 0;
    pins.wstrb = static_cast<uint8_t>(((1u << bytes) - 1) << shift / 8 & 0xf);
    pins.wlast = beat + 1 == beats;
    const bool address_taken = pins.awready;
    answered = pins.bvalid;
    good = answered && beat == beats && pins.bid == pins.awid && pins.bresp == 0;
    if (pins.wvalid && pins.wready) beat++;
    sim->tick();
    if (address_taken) pins.awvalid = 0;
  }
  pins.awvalid = pins.wvalid = pins.bready = 0;
  return good;
}

uint32_t k1board_sim_wait(k1board_sim *sim, uint32_t cycles) {
  while (cycles--) sim->tick();
  return sim->pins.irq;
}

void k1board_sim_send(k1board_sim *sim, const uint8_t *frame, size_t length, uint64_t start) {
  sim->frames.push_back(Frame{{frame, frame + length}, start});
}

size_t k1board_sim_unsent(const k1board_sim *sim) { return sim->frames.size(); }

void k1board_sim_reset(k1board_sim *sim) {
  sim->pins.reset_n = 0;
  k1board_sim_wait(sim, kResetCycles);
  sim->pins.reset_n = 1;
  k1board_sim_wait(sim, kResetCycles);
}

k1board_sim *k1board_sim_open(void) {
  k1board_sim *sim = new k1board_sim;
  k1board_sim_reset(sim);
  return sim;
}

void k1board_sim_close(k1board_sim *sim) { delete sim; }

const k1core_transport *k1board_sim_transport(k1board_sim *sim, uint32_t core_address) {
  Window &window = sim->windows[core_address] = Window{sim, core_address, {}};
  window.transport.context = &window;
  window.transport.read = [](void *context, uint32_t offset, uint32_t *value) {
    const Window *self = static_cast<Window *>(context);
    return k1board_sim_read(self->sim, self->address + offset, 4, 1, value);
  };
  window.transport.write = [](void *context, uint32_t offset, uint32_t value) {
    const Window *self = static_cast<Window *>(context);
    return k1board_sim_write(self->sim, self->address + offset, 4, 1, &value);
  };
  window.transport.wait = [](void *context) {
    k1board_sim_wait(static_cast<Window *>(context)->sim, kCyclesPerWait);
    return true;
  };
  window.transport.poll_limit = kPollLimit;
  return &window.transport;
}

uint64_t k1board_sim_clock_edges(const k1board_sim *sim) { return sim->edges; }
