#include "generation.h"

#include <openssl/crypto.h>
#include <openssl/rand.h>

#include "key.h"

/* The curve is known only once the settings are all in. So they go to two generators: one for the
 * parameters alone, which tells the curve, and one for what was asked, if that is another. */
typedef struct {
  k1_provider *provider;
  int selection;
  void *parameters;
  void *asked;
} generation;

void k1_generation_free(void *context) {
  generation *self = context;
  if (self) {
    k1_software.keymgmt_gen_cleanup(self->parameters);
    k1_software.keymgmt_gen_cleanup(self->asked);
    OPENSSL_free(self);
  }
}

void *k1_generation_new(void *context, int selection, const OSSL_PARAM params[]) {
  k1_provider *provider = context;
  void *software = k1_software_context(provider);
  generation *self = software ? OPENSSL_malloc(sizeof *self) : NULL;
  if (!self) {
    return NULL;
  }
  *self = (generation){
      .provider = provider,
      .selection = selection,
      .parameters =
          k1_software.keymgmt_gen_init(software, OSSL_KEYMGMT_SELECT_ALL_PARAMETERS, params),
      .asked = k1_software.keymgmt_gen_init(software, selection, params),
  };
  if (!self->parameters || !self->asked) {
    k1_generation_free(self);
    return NULL;
  }
  return self;
}

int k1_generation_set_template(void *context, void *template) {
  const generation *self = context;
  const k1_key *key = template;
  return key && k1_software.keymgmt_gen_set_template(self->parameters, key->software) &&
         k1_software.keymgmt_gen_set_template(self->asked, key->software);
}

int k1_generation_set_params(void *context, const OSSL_PARAM params[]) {
  const generation *self = context;
  return k1_software.keymgmt_gen_set_params(self->parameters, params) &&
         k1_software.keymgmt_gen_set_params(self->asked, params);
}

const OSSL_PARAM *k1_generation_settable_params(void *context, void *provider) {
  const generation *self = context;
  return k1_software.keymgmt_gen_settable_params(self ? self->asked : NULL,
                                                 k1_software_context(provider));
}

typedef struct {
  k1_provider *provider;
  k1_key *made;
} order;

/* One draw in 2^128 is out of range, and fails. */
static int make_pair(const OSSL_PARAM parameters[], void *context) {
  order *wanted = context;
  uint8_t secret[K1CORE_NUMBER_BYTES];
  if (RAND_priv_bytes_ex(wanted->provider->library, secret, sizeof secret, 0) > 0) {
    wanted->made = k1_key_make(wanted->provider, parameters, secret, false);
  }
  k1core_wipe(secret, sizeof secret);
  return wanted->made != NULL;
}

void *k1_generate(void *context, OSSL_CALLBACK *progress, void *argument) {
  const generation *self = context;
  order wanted = {.provider = self->provider};
  k1_key *curve =
      k1_key_wrap(self->provider, k1_software.keymgmt_gen(self->parameters, progress, argument));
  if (!curve || !(self->selection & OSSL_KEYMGMT_SELECT_KEYPAIR)) {
    return curve;
  }
  if (k1_key_is_ours(curve)) {
    (void)k1_software.keymgmt_export(curve->software, OSSL_KEYMGMT_SELECT_ALL_PARAMETERS, make_pair,
                                     &wanted);
  } else {
    wanted.made =
        k1_key_wrap(self->provider, k1_software.keymgmt_gen(self->asked, progress, argument));
  }
  k1_key_free(curve);
  return wanted.made;
}
