#!/bin/sh
# Makes build/foreread_VERSION_ARCHITECTURE.deb, without root.
set -eu
# shellcheck source=scripts/package/common.sh
. scripts/package/common.sh

command -v dpkg-shlibdeps >/dev/null || die "dpkg-dev is missing; 'make setup deb' installs it"
fix_date
make_work_directory
# Where dpkg-shlibdeps expects a package.
root=$work/debian/foreread
doc=$root/usr/share/doc/foreread
architecture=$(dpkg --print-architecture)
libdir=/usr/lib/$(dpkg-architecture -qDEB_HOST_MULTIARCH)
case ${DEBEMAIL-} in
*'<'*) maintainer=$DEBEMAIL ;;
*) maintainer="${DEBFULLNAME:-The foreread project} <${DEBEMAIL:-foreread@foreread.invalid}>" ;;
esac

fill_tree() {
    DESTDIR=$root PREFIX=/usr LIBDIR=$libdir ZSH_FUNCTIONS=vendor-completions \
        scripts/package/install.sh install >/dev/null
    rm "$root/usr/share/foreread/installed-files" # dpkg keeps its own list
    find "$root/usr/bin" "$root/usr/lib" -type f ! -name '*.pc' ! -name '*.a' \
        -exec strip --strip-unneeded --remove-section=.comment {} +
    strip --strip-debug --enable-deterministic-archives --remove-section=.comment "$root$libdir/libforeread.a"

    mv "$doc/LICENSE" "$doc/copyright"
    printf 'foreread (%s) unstable; urgency=medium\n\n  * Release %s.\n\n -- %s  %s\n' "$VERSION" "$VERSION" \
        "$maintainer" "$(date -uR -d "@$SOURCE_DATE_EPOCH")" | gzip -9n >"$doc/changelog.gz"
    [ -z "$MANUALS" ] || gzip -9n "$root"/usr/share/man/man?/*
    install -D -m 644 scripts/package/lintian-overrides "$root/usr/share/lintian/overrides/foreread"
}

write_control() {
    size_kb=$(du -sk --apparent-size "$root" | cut -f1)
    mkdir "$root/DEBIAN"
    echo "libforeread ${SONAME##*.} foreread (>= $VERSION)" >"$root/DEBIAN/shlibs"
    echo "activate-noawait ldconfig" >"$root/DEBIAN/triggers"
    (cd "$root" && find usr -type f -print0 | sort -z | xargs -0 md5sum >DEBIAN/md5sums)

    printf 'Source: foreread\n\nPackage: foreread\nArchitecture: any\n' >"$work/debian/control"
    depends=$(cd "$work" && dpkg-shlibdeps -O "$root$libdir/libforeread.so.$VERSION" "$root"/usr/lib/foreread/*.so \
        "$root/usr/bin/foreread" "$root"/usr/bin/*-read "$root/usr/bin/prefetch-threads")
    printf '%s\n' "Package: foreread" "Version: $VERSION" "Architecture: $architecture" \
        "Maintainer: $maintainer" "Installed-Size: $size_kb" "Depends: ${depends#shlibs:Depends=}" |
        cat - scripts/package/control >"$root/DEBIAN/control"
}

fill_tree
write_control
package=build/foreread_${VERSION}_$architecture.deb
mkdir -p build
dpkg-deb --root-owner-group --build "$root" "$package" >/dev/null
echo "$package"
