#!/usr/bin/env bats
# Follows docs/extending.md in a copy of the sources. docs.bats has the convention for its blocks.
# shellcheck disable=SC2154 # set by bats's `run`
load ../support/common

@test "the guide's backend, pattern, policy and trace format build without a warning, and do as it shows" {
    skip_if_sanitized "would need a build of their own"
    mkdir -p build/release
    cp -a "$ROOT"/{Makefile,include,scripts,src} .
    cp -a "$BUILD"/{flags,src} build/release
    python3 "$ROOT/tests/support/docs.py" write "$ROOT/docs/extending.md"

    # The headers gained only declarations, so the objects that include them need not be built again.
    find src -name '*.h' -newer build/release/flags -exec touch -r build/release/flags {} +
    run -0 make BUILD=build/release BIN=.
    [[ $output != *.[ch]:*warning* ]]
    "$ROOT/scripts/dev/check-layers.sh" src
    python3 "$ROOT/tests/support/docs.py" run "$ROOT/docs/extending.md"
}
