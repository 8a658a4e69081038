# Mbed TLS 3.6 with k1core's hooks as one archive, and the example. It needs only a C compiler:
#   make -f host/mbedtls/Makefile K1CORE_MBEDTLS=path/to/mbedtls [CC=...] [OUT=folder]

HOST := $(dir $(lastword $(MAKEFILE_LIST)))..
OUT ?= build/mbedtls
CFLAGS ?= -O2
PARTS := $(addprefix $(HOST)/,driver linux service link random mbedtls)

# k1core_mbedtls_ecdsa.c takes the place of ecdsa.c.
LIBRARY := $(filter-out %/ecdsa.c,$(wildcard $(K1CORE_MBEDTLS)/library/*.c))
$(if $(LIBRARY),,$(error K1CORE_MBEDTLS must name the source folder of Mbed TLS 3.6))
OWN := $(wildcard $(addsuffix /*.c,$(PARTS)))
OBJECTS := $(patsubst %.c,$(OUT)/objects/%.o,$(notdir $(LIBRARY) $(OWN)))
OPTIONS := $(addprefix -I,$(abspath $(PARTS) $(HOST)/sim $(K1CORE_MBEDTLS)/include)) \
	'-DMBEDTLS_USER_CONFIG_FILE=<k1core_mbedtls_config.h>'

vpath %.c $(K1CORE_MBEDTLS)/library $(PARTS)
.DELETE_ON_ERROR:

all: $(OUT)/sign

# A program takes these options, for the compiler and then for the linker, with @.
$(OUT)/cflags: FORCE
	@mkdir -p $(OUT)/objects && printf '%s\n' $(OPTIONS) >$@.new
	@cmp -s $@.new $@ && rm $@.new || mv $@.new $@

$(OUT)/libs: $(OUT)/libk1core-mbedtls.a
	printf '%s\n' $(abspath $<) -pthread -ldl -Wl,-rpath,$(abspath $(OUT)) >$@

$(OUT)/objects/%.o: %.c $(OUT)/cflags
	$(CC) $(CFLAGS) @$(OUT)/cflags -I$(K1CORE_MBEDTLS)/library -MMD -MP -c $< -o $@

$(OUT)/libk1core-mbedtls.a: $(OBJECTS)
	@rm -f $@ && $(AR) rcs $@ $^

$(OUT)/sign: $(HOST)/mbedtls/example/sign.c $(OUT)/libs
	$(CC) $(CFLAGS) @$(OUT)/cflags $< @$(OUT)/libs -o $@

.PHONY: all FORCE
-include $(OBJECTS:.o=.d)
