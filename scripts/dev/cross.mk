# make cross: the three readers for other systems, each under build/cross/TARGET/.

ZIG ?= build/zig/ziglang/zig
CROSS_TARGETS ?= x86_64-freebsd aarch64-macos aarch64-linux-gnu

CROSS_BUILD = --no-print-directory -s BUILD=build/cross/$1 BIN=build/cross/$1 CORE_ONLY=yes SANITIZE= \
	WITHOUT='liburing libaio sdt jansson libpq' all

cross: $(CROSS_TARGETS:%=cross-%) cross-musl $(addprefix $(BIN)/,$(READERS))
	@scripts/dev/cross.sh formats $(CROSS_TARGETS) musl
	@scripts/dev/cross.sh run build/cross/musl $(BIN)

# These are only linked, so they are not optimised. `make CC="zig cc -target ..."` builds one for use.
cross-%: export ZIG_GLOBAL_CACHE_DIR := $(abspath build/zig-cache)
cross-%: export ZIG_LOCAL_CACHE_DIR := $(abspath build/zig-cache)
cross-%:
	@command -v $(ZIG) >/dev/null || { echo "cross: there is no $(ZIG); run 'make setup cross'" >&2; exit 3; }
	@$(MAKE) $(call CROSS_BUILD,$*) CC='$(ZIG) cc -target $*' AR='$(ZIG) ar' \
		CFLAGS='-O0 -g0 -fno-sanitize=undefined -Werror' >/dev/null

# Debian's musl, since zig would first spend a minute compiling its own. It lacks the kernel's headers.
KERNEL_HEADERS = /usr/include/linux /usr/include/asm-generic /usr/include/$(shell $(CC) -print-multiarch)/asm

cross-musl:
	@command -v musl-gcc >/dev/null || { echo "cross: there is no musl-gcc; run 'make setup cross'" >&2; exit 3; }
	@mkdir -p build/cross/musl/include && ln -sf $(KERNEL_HEADERS) build/cross/musl/include/
	@$(MAKE) $(call CROSS_BUILD,musl) CC=musl-gcc CPPFLAGS='-isystem build/cross/musl/include' \
		CFLAGS='-O1 -Werror' LDFLAGS=-static >/dev/null
