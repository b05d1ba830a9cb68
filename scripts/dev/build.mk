# The rules behind the Makefile's goals.

comma := ,
# One word for the shell: the checkout's path may hold anything.
quoted = '$(subst ','\'',$1)'
BUILD ?= build/$(if $(SANITIZE),$(subst $(comma),-,$(SANITIZE)),release)
BIN ?= $(if $(SANITIZE),$(BUILD),.)

# The system that the compiler builds for, which chooses the directories under each os/.
TRIPLE := $(shell $(CC) -dumpmachine)
SYSTEM := $(if $(findstring freebsd,$(TRIPLE)),freebsd,$(if $(findstring darwin,$(TRIPLE))$(findstring macos,$(TRIPLE)),macos,linux))
ON_LINUX := $(filter linux,$(SYSTEM))
OS_DIRECTORIES := os/$(SYSTEM) $(if $(ON_LINUX),,os/bsd)

ifeq ($(ON_LINUX),)
override WITHOUT += liburing libaio sdt libseccomp libfuse
endif

# Outside Linux, packages lie where the compiler does not look.
PKG_CONFIG ?= pkg-config
headers_of = $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags-only-I $1 2>/dev/null))
library_of = $(strip $(shell $(PKG_CONFIG) --libs-only-L $1 2>/dev/null) $2)
JANSSON_HEADERS := $(call headers_of,jansson)
JANSSON_LIBS := $(call library_of,jansson,-ljansson)
SECCOMP_HEADERS := $(call headers_of,libseccomp)
SECCOMP_LIBS := $(call library_of,libseccomp,-lseccomp)
LIBPQ_HEADERS := $(call headers_of,libpq)

# Each optional library is detected by linking against it.
links = $(if $(filter $1,$(WITHOUT)),,$(shell echo 'int main(void) { return $4; }' | \
	$(CC) -D_GNU_SOURCE $(CPPFLAGS) -include $2 -x c - $(LDFLAGS) $3 -o /dev/null 2>/dev/null && echo yes))
HAVE_LIBURING := $(call links,liburing,liburing.h,-luring,io_uring_get_events(0))
HAVE_SDT := $(call links,sdt,sys/sdt.h,,0)
HAVE_JANSSON := $(call links,jansson,jansson.h,$(JANSSON_HEADERS) $(JANSSON_LIBS),!json_object())
HAVE_LIBPQ := $(call links,libpq,libpq-fe.h,$(LIBPQ_HEADERS) $(call library_of,libpq,-lpq),!PQlibVersion())
HAVE_LIBSECCOMP := $(call links,libseccomp,seccomp.h,$(SECCOMP_HEADERS) $(SECCOMP_LIBS),seccomp_notify_fd(0) + SCMP_SYS(mount_setattr))
HAVE_LIBFUSE := $(call links,libfuse,fuse3/fuse_lowlevel.h,-DFUSE_USE_VERSION=35 -D_FILE_OFFSET_BITS=64 -lfuse3,fuse_session_fd(0))
HAVE_LIBAIO := $(call links,libaio,libaio.h,-laio,io_destroy(0))

CFLAGS ?= -O2 -g
# Every command runs in 128 KiB of stack. The sanitizers enlarge frames.
STACK_WARNING := $(if $(SANITIZE),,-Wframe-larger-than=73728)
WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes \
	-Wmissing-prototypes -Wformat=2 -Wundef -Wvla -Wcast-qual -Wwrite-strings $(STACK_WARNING)
DEFINES := -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 $(if $(HAVE_LIBURING),-DFRD_HAVE_LIBURING) \
	$(if $(HAVE_LIBAIO),-DFRD_HAVE_LIBAIO) $(if $(HAVE_SDT),-DFRD_HAVE_SDT) \
	$(if $(HAVE_JANSSON),-DFRD_HAVE_JANSSON $(JANSSON_HEADERS)) \
	$(if $(HAVE_LIBPQ),-DFRD_HAVE_LIBPQ $(LIBPQ_HEADERS)) \
	$(if $(HAVE_LIBSECCOMP),$(SECCOMP_HEADERS))
# Turns FRD_ASSERT on: under the sanitizers, in the fuzzers, and for clang's checks.
ASSERTIONS := -DFRD_ASSERTIONS
LANGUAGE := -std=c11 -Iinclude -Isrc $(DEFINES) $(if $(SANITIZE),$(ASSERTIONS)) $(CPPFLAGS)
CODE := -pthread $(CFLAGS) $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all)
COMPILE := $(CC) $(LANGUAGE) $(WARNINGS) $(CODE)
LINK := $(CC) $(CODE) $(LDFLAGS)
# glibc before 2.34 keeps POSIX AIO in librt.
LIBS := $(if $(HAVE_LIBURING),-luring) $(if $(HAVE_LIBAIO),-laio) $(if $(ON_LINUX),-lrt) -lm $(LDLIBS)
# Only `foreread` reports, watches programs and emulates disks, so the three readers do without these.
TOOL_LIBS := $(if $(HAVE_JANSSON),$(JANSSON_LIBS)) $(if $(HAVE_LIBSECCOMP),$(SECCOMP_LIBS)) $(if $(HAVE_LIBFUSE),-lfuse3)

READERS := sequential-read random-read prefetch-threads
# CORE_ONLY=yes builds only the readers.
PROGRAMS := $(addprefix $(BIN)/,$(READERS) $(if $(CORE_ONLY),,foreread))

# It lies beside foreread, which loads it into the programs that it watches.
PRELOAD := $(if $(ON_LINUX),$(if $(CORE_ONLY),,$(BIN)/libforeread-preload.so))

UNBUILT := $(if $(HAVE_JANSSON),,src/tools/report/input/json_%.c) \
	$(addprefix src/tools/wal/follow/,$(if $(HAVE_LIBPQ),link_absent.c,link.c libpq.c)) \
	$(addprefix src/tools/program/os/,$(if $(HAVE_LIBSECCOMP),watcher_absent.c,linux/watcher/%.c)) \
	$(addprefix src/tools/emulate/os/,$(if $(HAVE_LIBFUSE),absent.c,linux/%.c))
sources = $(filter-out $(UNBUILT),$(wildcard $(1:%=%/*.c)))
LIBRARY_SOURCES := $(call sources,src/lib/* $(addprefix src/lib/,$(OS_DIRECTORIES)))
CLI_SOURCES := $(call sources,src/cli)
TOOL_SOURCES := $(call sources,src/tools/* src/tools/*/* $(addprefix src/tools/*/,$(OS_DIRECTORIES) os/$(SYSTEM)/*))
SOURCES := $(LIBRARY_SOURCES) $(CLI_SOURCES) $(TOOL_SOURCES) $(call sources,src/readers src/tools) \
	$(if $(PRELOAD),$(call sources,src/preload))

objects = $(1:%.c=$(BUILD)/%.o)
LIBRARY := $(BUILD)/libforeread.a
# All of `foreread` but its main function, for the tests and the fuzzers to link against too.
TOOLS := $(BUILD)/tools.a

all: $(PROGRAMS) $(PRELOAD)

# These two are rewritten only when their text changes. Other flags or libraries rebuild everything,
# and another list of sources rebuilds the archives, so that a deleted source leaves them.
$(BUILD)/flags: TEXT = $(COMPILE) $(LINK) $(LIBS)
$(BUILD)/members: TEXT = library: $(LIBRARY_SOURCES) tools: $(TOOL_SOURCES) $(CLI_SOURCES)
$(BUILD)/flags $(BUILD)/members: FORCE
	@mkdir -p $(@D)
	@echo '$(TEXT)' | cmp -s - $@ || echo '$(TEXT)' >$@
FORCE:

$(BUILD)/%.o: %.c $(BUILD)/flags
	@echo "cc $<"
	@mkdir -p $(@D)
	@$(COMPILE) -MMD -MP -c $< -o $@

$(BUILD)/src/tools/suite/scenario.o: src/tools/suite/scenarios.txt

$(LIBRARY): $(call objects,$(LIBRARY_SOURCES))
$(TOOLS): $(call objects,$(TOOL_SOURCES) $(CLI_SOURCES))

# Appended, because some systems' ar would replace one command.o with another.
$(LIBRARY) $(TOOLS): $(BUILD)/members
	@rm -f $@
	@$(AR) qcs $@ $(filter %.o,$^)

$(addprefix $(BIN)/,$(READERS)): $(BIN)/%: $(BUILD)/src/readers/%.o $(call objects,$(CLI_SOURCES)) $(LIBRARY)
	@echo "link $@"
	@$(LINK) $^ $(LIBS) -o $@

$(BIN)/foreread: $(BUILD)/src/tools/main.o $(TOOLS) $(LIBRARY)
	@echo "link $@"
	@$(LINK) $^ $(LIBS) $(TOOL_LIBS) -o $@

# It goes into other people's programs, whose C library may be older than ours, or another one. So it
# is never sanitized or static, and names no symbol's version. Before glibc 2.34, dlsym was in libdl.
LIBDL = $(filter /%,$(shell $(CC) -print-file-name=libdl.so.2 2>/dev/null))
$(BUILD)/src/preload/%.o: src/preload/%.c $(BUILD)/flags
	@echo "cc $<"
	@mkdir -p $(@D)
	@$(CC) $(LANGUAGE) $(WARNINGS) $(CFLAGS) -fPIC -fvisibility=hidden -U_FILE_OFFSET_BITS -U_FORTIFY_SOURCE \
		-fno-stack-protector -MMD -MP -c $< -o $@

$(BIN)/libforeread-preload.so: $(call objects,$(wildcard src/preload/*.c))
	@echo "link $@"
	@$(CC) $(CFLAGS) $(filter-out -static,$(LDFLAGS)) -shared -nostdlib -Wl,-z,now \
		$^ -Wl,--no-as-needed $(LIBDL) -lgcc -o $@

# The scripts of the goals below find the programs by these.
PLACES = BIN=$(call quoted,$(abspath $(BIN))) BUILD=$(call quoted,$(abspath $(BUILD)))

demo: all
	@scripts/demo.sh

experiments: all
	@$(PLACES) scripts/experiments/run.sh --scale "$${SCALE:-small}" \
		$(if $(DIR),--dir "$$DIR") $(if $(RESULTS),--output "$$RESULTS") $(ONLY)

# ---- Tests ----

UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/lib/*.c tests/tools/*/*.c))

EVERY_ADVICE := $(BUILD)/tests/support/every_advice

$(UNIT_TESTS) $(EVERY_ADVICE) $(BUILD)/tests/support/faulty_disk: %: %.o $(TOOLS) $(LIBRARY)
	@$(LINK) $^ $(LIBS) $(TOOL_LIBS) -lcmocka -o $@

# Without libfuse it is not built, and the tests that need it skip.
TEST_DISK := $(if $(HAVE_LIBFUSE),$(BUILD)/tests/support/faulty_disk)

READ_BLOCKS := $(BUILD)/scripts/examples/read-blocks

PROBE := $(BUILD)/tests/support/probe

$(PROBE): tests/support/probe.c $(BUILD)/flags
	@mkdir -p $(@D)
	@$(CC) $(LANGUAGE) $(WARNINGS) $(CFLAGS) $(LDFLAGS) $< -o $@

# The program that record, prefetch and whatif are tried on.
SUBJECTS := $(BUILD)/tests/support/subject $(BUILD)/tests/support/subject-static

$(SUBJECTS): tests/support/subject.c $(BUILD)/flags
	@mkdir -p $(@D)
	@$(CC) $(LANGUAGE) $(WARNINGS) -pthread $(CFLAGS) $(if $(filter %-static,$@),-static) $< -o $@

# A program that no preloaded library can see into.
APPEND := $(BUILD)/tests/support/append-static

$(APPEND): tests/support/append.c $(BUILD)/flags
	@mkdir -p $(@D)
	@$(CC) $(LANGUAGE) $(WARNINGS) $(CFLAGS) -static $< -o $@

MATRIX := $(BUILD)/scripts/bench/matrix
TEST_PROGRAMS := $(READ_BLOCKS) $(TEST_DISK) $(PROBE) $(SUBJECTS) $(APPEND) $(if $(SANITIZE),,$(MATRIX) $(EVERY_ADVICE))

test: all $(TEST_PROGRAMS) $(UNIT_TESTS)
	@$(PLACES) SANITIZE=$(SANITIZE) tests/run.sh $(TESTS)

# What is slow, and seldom broken by a change elsewhere. .ci/run has the cases tagged `quick`.
test-release: all $(TEST_PROGRAMS)
	@$(PLACES) tests/run.sh $(or $(TESTS),release)
	$(if $(TESTS)$(TAGS),,@$(MAKE) cross && $(MAKE) test SANITIZE=address,undefined)

test-postgres: all $(PROBE) $(EVERY_ADVICE)
	@$(PLACES) SANITIZE=$(SANITIZE) scripts/dev/postgres-versions.sh

test-dtrace: all
	@$(PLACES) scripts/dev/dtrace-guest.sh

# ---- Fuzzing ----

# Each tests/fuzz/NAME.c is a libFuzzer target, which starts from the files in tests/fuzz/NAME/.
FUZZERS ?= $(basename $(notdir $(wildcard tests/fuzz/*.c)))
FUZZ_FOR ?= -runs=20000 -seed=1

# With TESTS, those run too: the fuzzers' build has the sanitizers, and that spares CI another.
fuzz:
	$(MAKE) CC=clang BUILD=build/fuzz SANITIZE=fuzzer-no-link,address,undefined $(FUZZERS:%=fuzz-%) $(if $(TESTS),test)

$(BUILD)/tests/fuzz/%: $(BUILD)/tests/fuzz/%.o $(TOOLS) $(LIBRARY)
	@$(LINK) -fsanitize=fuzzer $^ $(LIBS) $(TOOL_LIBS) -o $@
.PRECIOUS: $(BUILD)/tests/fuzz/% $(BUILD)/%.o

fuzz-%: $(BUILD)/tests/fuzz/%
	@rm -rf $<.corpus && mkdir $<.corpus
	@$< $(FUZZ_FOR) -timeout=20 -artifact_prefix=$<- $<.corpus tests/fuzz/$* 2>$<.log || \
		{ tail -n 60 $<.log; exit 1; }
	@echo "fuzz $*: $$(tail -n 1 $<.log)"

# ---- Benchmarks ----

BARE := $(BUILD)/scripts/bench/bare

$(BARE): %: %.o
	@$(LINK) $^ -luring -o $@

STREAM_BENCH := $(BUILD)/scripts/bench/stream

$(MATRIX) $(STREAM_BENCH) $(READ_BLOCKS): %: %.o $(LIBRARY)
	@$(LINK) $^ $(LIBS) -o $@

instructions: all
	@$(PLACES) scripts/bench/instructions.sh

bench: instructions $(BARE) $(STREAM_BENCH)
	@$(PLACES) BARE=$(call quoted,$(abspath $(BARE))) scripts/bench/speed.sh $(ROWS)

bench-commands: all $(BARE) $(STREAM_BENCH)
	@$(PLACES) BARE=$(call quoted,$(abspath $(BARE))) scripts/bench/commands.sh $(ROWS)

LOOKUPS := $(BUILD)/scripts/bench/programs/lmdb-lookups

$(LOOKUPS): %: %.o
	@$(LINK) $^ -llmdb -o $@

bench-programs: all $(LOOKUPS)
	@$(PLACES) LOOKUPS=$(call quoted,$(abspath $(LOOKUPS))) scripts/bench/programs.sh $(ROWS)

bench-advice: all
	@[ -n "$$PG_BIN" ] || scripts/dev/postgres-versions.sh install 18
	@$(PLACES) scripts/bench/advice.sh $(ROWS)

bench-emulation: all
	@$(PLACES) scripts/bench/emulation.sh $(ROWS)

bench-reasons: all
	@$(PLACES) scripts/bench/reasons.sh $(ROWS)

bench-policies: all $(MATRIX)
	@$(MATRIX) $(or $(SEED),2026) 256
	@$(PLACES) scripts/bench/policies.sh

# ---- Checks ----

C_FILES = $(shell find include src scripts tests -name '*.[ch]')
# Those for other systems need other headers; `make cross` compiles them.
NATIVE_C_FILES = $(filter-out $(wildcard $(foreach os,bsd freebsd macos,src/lib/os/$(os)/* src/tools/*/os/$(os)/*)),$(filter %.c,$(C_FILES)))
SHELL_FILES = .ci/run $(shell find scripts tests -name '*.sh' -o -name '*.bash' -o -name '*.bats')

lint: lint-format lint-shell lint-layers lint-reference lint-tidy

lint-format:
	clang-format --dry-run --Werror $(C_FILES)

lint-shell:
	shellcheck -x $(SHELL_FILES)

lint-layers:
	scripts/dev/check-layers.sh

lint-tidy:
	printf '%s\n' $(NATIVE_C_FILES) | \
		xargs -P "$$(nproc)" -I{} clang-tidy --quiet {} -- $(LANGUAGE) $(ASSERTIONS) -fno-caret-diagnostics

typecheck: typecheck-gcc typecheck-clang

# gcc finds some faults only while it optimises.
typecheck-gcc:
	$(MAKE) BUILD=build/gcc BIN=build/gcc CC=gcc CFLAGS='-O2 -Werror' all

typecheck-clang:
	clang $(LANGUAGE) $(ASSERTIONS) $(WARNINGS) -Werror -fsyntax-only $(SOURCES)

.PHONY: lint-format lint-shell lint-layers lint-tidy typecheck-gcc typecheck-clang

clean:
	rm -rf build $(READERS) foreread libforeread-preload.so

include scripts/dev/cross.mk
include scripts/dev/install.mk

-include $(shell find $(BUILD) -name '*.d' 2>/dev/null)
