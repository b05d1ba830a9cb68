# make              the four programs, here; on FreeBSD, run gmake
# make setup        install the Debian packages that the other goals on the line need
# make demo         distance 0 beside distance 20
# make experiments  the published experiments; results/README.md has the settings
# make install      the programs, library, headers and manuals, under PREFIX; make uninstall removes them
# make installable  only build those, as before `sudo make install`
# make dist         a source archive; make deb, a Debian package; make static, programs that need no library
# make cross        link the programs for FreeBSD and macOS, and run them on arm64 under qemu, and on musl
# make test         the tests; SANITIZE=address,undefined or SANITIZE=thread builds them apart, with assertions
# make test-release the slow ones: experiments, packages, the fleet, guests, cross builds, and all under the sanitizers
# make test-postgres `wal` and tune's advice on live servers of PostgreSQL 13 to 19, from conda-forge and Debian
# make test-dtrace  the DTrace scripts, under DTrace 2 from Debian unstable, in an emulated guest
# make fuzz         a short seeded run of each parser's fuzzer; FUZZ_FOR=-max_total_time=600 for a long one
# make reference    write the generated pages of docs/reference/
# make lint         format, static analysis, layering, and whether those pages are stale
# make typecheck    gcc and clang, with warnings as errors
# make instructions the harness's instructions for each read, against their limits
# make bench        those, and its speed against fio and a bare loop; ROWS="null pread" picks some
# make bench-commands  each command beside its peer, on small, usual and tenfold inputs
# make bench-programs  record, prefetch, whatif and replay on real programs, against their targets
# make bench-advice  what tune and stream --server predict, against PostgreSQL 18 and loop devices
# make bench-emulation  emulate's disks against their figures, by fio and the simulator
# make bench-reasons  what one run says of its disk, its hints and its bottleneck, against the truth
# make bench-policies  auto, pg18 and pg19 against the best fixed distance, simulated and real
#
# WITHOUT="liburing libaio sdt jansson libpq libseccomp libfuse" builds as if those libraries were missing.

.DEFAULT_GOAL := all
.PHONY: all setup demo test test-postgres fuzz lint typecheck instructions bench bench-policies clean
.PHONY: bench-commands bench-reasons bench-emulation bench-programs bench-advice test-release test-dtrace installable install uninstall dist deb static experiments cross

ifneq ($(filter setup,$(MAKECMDGOALS)),)

# The other goals run in a second make, which sees the libraries that setup has just installed.
LATER := $(filter-out setup,$(MAKECMDGOALS))
setup:
	@scripts/dev/setup.sh $(LATER)
	$(if $(filter cross test-release,$(LATER)),@scripts/dev/cross.sh setup)
	$(if $(LATER),@$(MAKE) --no-print-directory $(LATER))
$(LATER): setup
	@:

else
include scripts/dev/build.mk
endif
