// Clocks one arithmetic unit on behalf of test_arithmetic.py.
#include <cstdint>
#include <cstring>

#include "Model.h"

// One cycle. Returns the tag that is done in it, with its 32-byte value, or -1.
// `request` is null for no start, or else as many bytes as the port has 32-bit words.
extern "C" int cycle(int reset, const void *request, uint8_t tag, void *value) {
  static Model unit;
  unit.RST_N = !reset;
  unit.EN_start = request != nullptr;
  unit.start_tag = tag;
  if (request) std::memcpy(unit.start_request.data(), request, sizeof unit.start_request);
  unit.CLK = 0;
  unit.eval();
  std::memcpy(value, unit.value.data(), sizeof unit.value);
  const int done = unit.done ? unit.tag : -1;
  unit.CLK = 1;
  unit.eval();
  return done;
}
