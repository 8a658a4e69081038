/* The text of each status and curve. A file of its own, so that firmware can leave the strings out. */
#include "k1core.h"
#include "k1core_registers.h"

#define NAME(label, identity) [K1CORE_##label] = K1CORE_##label##_NAME,
#define BUILD(label, identity) [K1CORE_##label] = K1CORE_##label##_BUILD,

const char *k1core_curve_name(k1core_curve curve) {
  static const char *const names[] = {K1CORE_EACH_CURVE(NAME)};
  return (uint32_t)curve < K1CORE_CURVES ? names[curve] : "unknown";
}

const char *k1core_curve_build(k1core_curve curve) {
  static const char *const builds[] = {K1CORE_EACH_CURVE(BUILD)};
  return (uint32_t)curve < K1CORE_CURVES ? builds[curve] : "unknown";
}

const char *k1core_status_text(k1core_status status) {
  switch (status) {
  case K1CORE_OK:
    return "success";
  case K1CORE_NOT_VALID:
    return "the signature is not valid";
  case K1CORE_ERROR_ARGUMENT:
    return "an argument is null or out of range, or the device is not initialised";
  case K1CORE_ERROR_DIGEST_LENGTH:
    return "a digest has 32 bytes; hash the message first";
  case K1CORE_ERROR_BAD_KEY:
    return "the private key is out of range: it is zero, or not below the order";
  case K1CORE_ERROR_BAD_POINT:
    return "the public key is not a point on the curve";
  case K1CORE_ERROR_BAD_NONCE:
    return "this key and digest give an unusable nonce; sign again with other entropy";
  case K1CORE_ERROR_NO_FREE_SLOT:
    return "no key slot is free; erase a key first";
  case K1CORE_ERROR_NO_KEY:
    return "the key has been erased, or the core was reset";
  case K1CORE_ERROR_NOT_PERMITTED:
    return "the key was loaded without permission for this operation";
  case K1CORE_ERROR_IDENTITY:
    return "the device is not a k1core: its identity register is wrong";
  case K1CORE_ERROR_VERSION:
    return "the core has an interface version that this driver does not know";
  case K1CORE_ERROR_BUS:
    return "an access to the core failed";
  case K1CORE_ERROR_TIMEOUT:
    return "the core did not finish in time";
  case K1CORE_ERROR_LOCK:
    return "the core could not be locked";
  case K1CORE_ERROR_ABORTED:
    return "another user of the core aborted the command";
  case K1CORE_ERROR_PROTOCOL:
    return "the core gave an answer that its interface does not allow";
  case K1CORE_ERROR_SELF_TEST:
    return "the core gave a wrong answer in its self test";
  case K1CORE_ERROR_FAULT:
    return "the core detected a fault in its own state, and withheld the result";
  case K1CORE_ERROR_UNSUPPORTED:
    return "the core has no such curve, command or checked key";
  case K1CORE_ERROR_NO_SEED:
    return "the random generator has no seed";
  case K1CORE_ERROR_NOISE:
    return "the noise source is stuck or silent";
  case K1CORE_ERROR_SEED_STORE:
    return "the next seed could not be stored";
  }
  return "unknown status";
}
