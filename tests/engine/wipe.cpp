// Uses a key, then saves every bit of the core's state: wipe SEED FLAGS COMMAND STOP_AFTER KEPT ERASED
// SEED gives the key and the other operands, and FLAGS go with LOAD_KEY. STOP_AFTER is the cycles
// until an abort, minus those until a reset, or 0 for neither.
#include <cstdint>
#include <cstdlib>

#include "Model.h"
#include "k1core_registers.h"
#include "verilated_save.h"

static Model core;

static void tick() {
  core.aclk = 0;
  core.eval();
  core.aclk = 1;
  core.eval();
}

static void idle(int cycles) {
  while (cycles-- > 0) tick();
}

static void put(uint16_t offset, uint32_t word) {
  core.s_axi_awaddr = offset;
  core.s_axi_wdata = word;
  core.s_axi_wstrb = 0xf;
  core.s_axi_awvalid = core.s_axi_wvalid = core.s_axi_bready = 1;
  tick();
  core.s_axi_awvalid = core.s_axi_wvalid = 0;
  idle(3);
}

static void put_number(uint16_t offset, uint32_t seed) {
  for (uint16_t i = 0; i < 8; i++) put(offset + 4 * i, (seed + offset + i) * 0x9e3779b9u >> 1);
}

static void reset() {
  core.aresetn = 0;
  idle(1);
  core.aresetn = 1;
  idle(1000);
  put(K1CORE_REG_INTERRUPT, K1CORE_INTERRUPT_ENABLE_MASK);
}

static void run(uint32_t command, int stop_after) {
  put(K1CORE_REG_COMMAND, command);
  idle(std::abs(stop_after));
  if (stop_after < 0) return reset();
  if (stop_after > 0) put(K1CORE_REG_CONTROL, K1CORE_CONTROL_ABORT_MASK);
  for (int cycles = 0; !core.irq; cycles++) {
    if (cycles > 100000) std::exit(1);
    tick();
  }
  put(K1CORE_REG_CONTROL, K1CORE_CONTROL_CLEAR_MASK);
}

static void save(const char *path) {
  VerilatedSave file;
  file.open(path);
  file << core;
}

int main(int argc, char **argv) {
  if (argc != 7) return 2;
  const uint32_t seed = std::atoi(argv[1]);
  reset();
  put_number(K1CORE_REG_KEY, seed);
  run(K1CORE_CODE_LOAD_KEY | std::atoi(argv[2]), 0);
  put_number(K1CORE_REG_DIGEST, seed);
  put_number(K1CORE_REG_ENTROPY, seed);
  run(std::atoi(argv[3]), std::atoi(argv[4]));
  save(argv[5]);
  run(K1CORE_CODE_ERASE_KEY, 0);
  save(argv[6]);
  return 0;
}
