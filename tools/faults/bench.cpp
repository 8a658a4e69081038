// Makes one signature through the C driver, and again in a forked process for each planned flip.
//
// Reads:   CURVE SCHNORR CHECKED SLOT                    (numbers)
//          KEY KEY KEY KEY DIGEST ENTROPY                (hexadecimal; "-" for no entropy)
//          watch NAME                                    (any number of these, and)
//          flip CYCLE NAME WORD BIT                      (in the order of their cycles)
// Writes:  value CYCLE NAME VALUE                        (when a watched signal changes)
//          signed STATUS CYCLES SIGNATURE READS          (for each flip, and last for none)
// Cycles count from the start of the driver's call. A signature is r, s and the recovery id.
// READS is what the bus gave for r and s, even if the driver then withheld it.
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <iostream>
#include <string>
#include <vector>

#include "k1core_registers.h"
#include "k1core_sim.h"
#include "signals.h"

namespace {

using Bytes = std::vector<uint8_t>;

// A poll is up to 1,024 cycles, so this allows for three runs of the microcode.
constexpr uint32_t kPollLimit = 14;
constexpr unsigned kSlots = 4;
constexpr unsigned kResultWords = K1CORE_SIGNATURE_BYTES / 4;

struct Flip {
  uint64_t cycle;
  std::string name;
  uint32_t word, bit;
};

struct Watch {
  std::string name;
  const VerilatedVar *signal;
  int64_t last;
};

const k1core_transport *bus;
uint32_t results_read[kResultWords];
std::deque<Flip> flips;
std::vector<Watch> watches;
uint64_t cycle = 0;

void require(bool holds, const std::string &what) {
  if (holds) return;
  std::cerr << "the fault bench could not " << what << "\n";
  std::_Exit(1);
}

Bytes read_bytes() {
  std::string text;
  std::cin >> text;
  Bytes bytes;
  for (size_t i = 0; i + 1 < text.size(); i += 2) {
    bytes.push_back(static_cast<uint8_t>(std::stoul(text.substr(i, 2), nullptr, 16)));
  }
  return bytes;
}

void read_plan() {
  for (std::string kind, name; std::cin >> kind;) {
    if (kind == "watch" && std::cin >> name) {
      const VerilatedVar *signal = find_signal(name);
      require(signal && signal->entSize() <= sizeof(uint32_t), "watch " + name);
      watches.push_back({name, signal, -1});
    } else {
      Flip &flip = flips.emplace_back();
      require(kind == "flip" && std::cin >> flip.cycle >> flip.name >> flip.word >> flip.bit,
              "read its plan");
    }
  }
}

void after_edge(void *) {
  for (Watch &watch : watches) {
    uint32_t value = 0;
    std::memcpy(&value, watch.signal->datap(), watch.signal->entSize());
    if (value == watch.last) continue;
    std::cout << "value " << cycle << " " << watch.name << " " << value << "\n";
    watch.last = value;
  }
  for (; !flips.empty() && flips.front().cycle == cycle; flips.pop_front()) {
    std::cout.flush();
    const pid_t child = fork();
    if (child == 0) {
      const Flip &flip = flips.front();
      require(flip_bit(flip.name, flip.word, flip.bit), "reach a bit of " + flip.name);
      flips.clear();
      watches.clear();
      break;
    }
    int status = 1;
    require(child > 0 && waitpid(child, &status, 0) == child && status == 0, "follow a flip");
  }
  cycle++;
}

bool read_and_note(void *context, uint32_t offset, uint32_t *value) {
  const bool answered = bus->read(context, offset, value);
  const uint32_t word = (offset - K1CORE_REG_RESULT_0) / 4;
  // Each number's words come least significant first.
  if (answered && word < kResultWords) results_read[word ^ 7] = *value;
  return answered;
}

}  // namespace

int main() {
  k1core_sim *sim = k1core_sim_open();
  require(sim, "start the simulator");
  bus = k1core_sim_transport(sim);
  k1core_transport transport = *bus;
  transport.read = read_and_note;
  bool schnorr, checked;
  unsigned curve, slot;
  std::cin >> curve >> schnorr >> checked >> slot;
  k1core_device device;
  require(k1core_init_curve(&device, &transport, nullptr, k1core_curve(curve)) == K1CORE_OK,
          "reach the core");

  // The other slots hold unchecked keys, so that a flip of the slot's number has one to find.
  k1core_key keys[kSlots];
  for (unsigned i = 0; i < kSlots; i++) {
    const Bytes secret = read_bytes();
    const uint32_t flags = (schnorr ? K1CORE_MAY_SCHNORR : K1CORE_MAY_SIGN) |
                           (checked && i == slot ? 0 : K1CORE_UNCHECKED);
    require(secret.size() == K1CORE_NUMBER_BYTES &&
                k1core_load_key(&device, &keys[i], secret.data(), flags) == K1CORE_OK,
            "load a key");
  }
  const Bytes digest = read_bytes(), entropy = read_bytes();
  require(slot < kSlots && entropy.size() % K1CORE_NUMBER_BYTES == 0, "read its inputs");
  read_plan();

  transport.poll_limit = kPollLimit;
  uint8_t signature[K1CORE_SIGNATURE_BYTES + 1] = {};
  std::memset(results_read, 0, sizeof results_read);
  k1core_sim_observe(sim, after_edge, nullptr);
  const uint8_t *mixed_in = entropy.empty() ? nullptr : entropy.data();
  const k1core_status status =
      schnorr ? k1core_sign_schnorr(&device, signature, &keys[slot], digest.data(), digest.size(),
                                    mixed_in)
              : k1core_sign(&device, signature, &signature[K1CORE_SIGNATURE_BYTES], &keys[slot],
                            digest.data(), digest.size(), mixed_in);
  require(flips.empty(), "reach the cycle of every flip");

  std::cout.flush();
  std::printf("signed %d %llu ", status, static_cast<unsigned long long>(cycle));
  for (const uint8_t byte : signature) std::printf("%02x", byte);
  std::printf(" ");
  for (const uint32_t word : results_read) std::printf("%08x", word);
  std::printf("\n");
  std::fflush(stdout);
  std::_Exit(0);
}
