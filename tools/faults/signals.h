// Reaches the public signals of the Verilated core, by their paths below the top module.
#ifndef K1CORE_FAULTS_SIGNALS_H
#define K1CORE_FAULTS_SIGNALS_H

#include <cstdint>
#include <string>

#include "verilated.h"
#include "verilated_syms.h"

// In the simulator that this thread opened last. Null if there is no such signal.
inline const VerilatedVar *find_signal(const std::string &name) {
  const std::string path = "TOP.mkK1Core." + name;
  const size_t dot = path.rfind('.');
  const VerilatedScope *scope = Verilated::threadContextp()->scopeFind(path.substr(0, dot).c_str());
  return scope ? scope->varFind(path.substr(dot + 1).c_str()) : nullptr;
}

// Verilator stores words one after another, and this processor each with its lowest byte first.
static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);

// False if there is no such bit. The model evaluates its logic afresh before the next edge.
inline bool flip_bit(const std::string &name, uint32_t word, uint32_t bit) {
  const VerilatedVar *signal = find_signal(name);
  if (!signal || bit >= static_cast<uint32_t>(signal->packed().elements())) return false;
  const size_t byte = size_t{word} * signal->entSize() + bit / 8;
  if (byte >= signal->totalSize()) return false;
  static_cast<uint8_t *>(signal->datap())[byte] ^= static_cast<uint8_t>(1u << bit % 8);
  return true;
}

#endif
