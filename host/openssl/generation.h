/* The functions of provider-keymgmt(7) that make new keys. */
#ifndef K1CORE_PROVIDER_GENERATION_H
#define K1CORE_PROVIDER_GENERATION_H

#include "provider.h"

OSSL_FUNC_keymgmt_gen_init_fn k1_generation_new;
OSSL_FUNC_keymgmt_gen_set_template_fn k1_generation_set_template;
OSSL_FUNC_keymgmt_gen_set_params_fn k1_generation_set_params;
OSSL_FUNC_keymgmt_gen_settable_params_fn k1_generation_settable_params;
OSSL_FUNC_keymgmt_gen_fn k1_generate;
OSSL_FUNC_keymgmt_gen_cleanup_fn k1_generation_free;

#endif
