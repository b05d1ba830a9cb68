# Packages from other Debian suites than the machine's. They are unpacked, and never installed:
# apt works in a directory of the caller's, and the machine's lists and packages stay as they are.

# suites_open DIR SUITE...: fetches their lists into DIR, from the archive that apt already uses.
suites_open() {
    local archive suite
    SUITES_DIR=$1
    # shellcheck disable=SC2016 # apt's own field
    archive=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
    [ -n "$archive" ] || { echo "$0: apt knows no Debian archive; run apt-get update" >&2 && return 3; }
    mkdir -p "$SUITES_DIR"/{lists,archives}/partial
    for suite in "${@:2}"; do echo "deb $archive $suite main"; done >"$SUITES_DIR/sources.list"
    suites_apt update
}

suites_apt() {
    apt-get -qq -o "Dir::Etc::sourcelist=$SUITES_DIR/sources.list" -o Dir::Etc::sourceparts=- \
        -o "Dir::State::lists=$SUITES_DIR/lists" -o "Dir::Cache=$SUITES_DIR" -o Dir::State::status=/dev/null \
        -o Debug::NoLocking=1 -o APT::Sandbox::User=root "$@"
}

# suites_fetch PACKAGE...: into DIR/archives, with all that they depend on, down to the C library.
suites_fetch() {
    suites_apt install --yes --download-only --no-install-recommends "$@"
}

# suites_fetch_alone PACKAGE...: the same, without what they depend on.
suites_fetch_alone() {
    (cd "$SUITES_DIR/archives" && suites_apt download "$@")
}

# suites_unpack TREE: all that has been fetched.
suites_unpack() {
    local deb
    mkdir -p "$1"
    for deb in "$SUITES_DIR"/archives/*.deb; do dpkg-deb -x "$deb" "$1"; done
}
