/* Steps over the instruction that has faulted, if it is a plain load or store of one word. */
#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

typedef struct {
  unsigned long *operand; /* The register; null for any other instruction. */
  bool loads;
} word_access;

#if defined(__x86_64__)
/* An optional REX prefix without W, then 8B (load) or 89 (store), then ModRM. */
static word_access step_over(ucontext_t *context) {
  static const int registers[] = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP,
                                  REG_RSI, REG_RDI, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                  REG_R12, REG_R13, REG_R14, REG_R15};
  unsigned long *state = (unsigned long *)context->uc_mcontext.gregs;
  const uint8_t *code = (const uint8_t *)state[REG_RIP];
  const uint8_t rex = (*code & 0xf8) == 0x40 ? *code++ : 0;
  const uint8_t opcode = *code++, modrm = *code++, mod = modrm >> 6;
  const uint8_t base = ((modrm & 7) == 4 ? *code++ : modrm) & 7;
  code += mod == 1 ? 1 : mod == 2 || (mod == 0 && base == 5) ? 4 : 0;
  state[REG_RIP] = (unsigned long)code;
  unsigned long *operand = &state[registers[(modrm >> 3 & 7) | (rex & 4) << 1]];
  return (word_access){opcode == 0x8b || opcode == 0x89 ? operand : NULL, opcode == 0x8b};
}

#else
#define THUMB 0x20u
#define IN_IT_BLOCK 0x0600fc00u

/* LDR and STR with an offset and no write-back, in ARM's encoding and in Thumb's two. */
static word_access step_over(ucontext_t *context) {
  mcontext_t *machine = &context->uc_mcontext;
  unsigned long *state = &machine->arm_r0;
  const uint16_t *code = (const uint16_t *)machine->arm_pc;
  const bool in_thumb = machine->arm_cpsr & THUMB, is_narrow = in_thumb && code[0] < 0xe800;
  machine->arm_pc += is_narrow ? 2 : 4;
  if (!in_thumb) {
    const bool is_word = (code[1] & 0x0d60) == 0x0500;
    return (word_access){is_word ? &state[code[0] >> 12] : NULL, code[1] & 0x10};
  }
  if (machine->arm_cpsr & IN_IT_BLOCK) {
    return (word_access){NULL, false};
  }
  if (is_narrow) {
    const bool is_word = code[0] >> 12 == 6 || (code[0] & 0xf600) == 0x5000;
    return (word_access){is_word ? &state[code[0] & 7] : NULL, code[0] & 0x800};
  }
  const bool is_word = (code[0] & 0xff60) == 0xf840 && (code[0] & 0x80 || !(code[1] & 0x100));
  return (word_access){is_word ? &state[code[1] >> 12] : NULL, code[0] & 0x10};
}
#endif
