#!/usr/bin/env bash
# Packs the command, its systemd unit and the nginx module for Debian or Ubuntu, and prints the package's path.
#
# build.sh COMMAND MODULE NGINX_SOURCE FOLDER
set -euo pipefail
umask 022

command=$1 module=$2 nginx_source=$3 folder=$4
checkout=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
root=$work/debian/sailcheck

install -D "$command" "$root/usr/bin/sailcheck"
install -D -m 644 "$module" "$root/usr/lib/nginx/modules/ngx_http_sailcheck_module.so"
install -d "$root"/{DEBIAN,etc/sailcheck,usr/lib/systemd/system,usr/share/doc/sailcheck}
sed 's|/usr/local/bin/|/usr/bin/|' "$checkout/examples/serve/sailcheck.service" >"$root/usr/lib/systemd/system/sailcheck.service"
cat "$checkout"/LICENSE-{MIT,APACHE} >"$root/usr/share/doc/sailcheck/copyright"
install "$checkout"/tools/deb/{postinst,prerm} "$root/DEBIAN"

# nginx loads only a module of its own version. A distribution's security updates keep that version, and stay possible.
nginx=$(sed -n 's/^#define NGINX_VERSION *"\(.*\)"/\1/p' "$nginx_source/src/core/nginx.h")
depends="nginx (>= $nginx), nginx (<< $nginx.1~)"
# Debian gives its nginx a new name of this kind if a patch changes the binary interface.
abi=$(dpkg-query --show --showformat '${Provides}' nginx 2>/dev/null | grep -o "nginx-abi-$nginx-[^, ]*") && depends+=", $abi"

# It insists on a source package's control file. The module's other symbols are nginx's, so its warnings are off.
touch "$work/debian/control"
libraries=$(cd "$work" && dpkg-shlibdeps --warnings=0 -O "$root/usr/bin/sailcheck" "$root"/usr/lib/nginx/modules/*.so)

version=$("$command" --version | cut -d ' ' -f 2)+nginx$nginx
architecture=$(dpkg --print-architecture)
cat >"$root/DEBIAN/control" <<END
Package: sailcheck
Version: $version
Architecture: $architecture
Maintainer: ${DEBFULLNAME:-Local build} <${DEBEMAIL:-root@localhost}>
Installed-Size: $(du -sk "$root" | cut -f 1)
Depends: $depends, ${libraries#shlibs:Depends=}, ca-certificates
Section: httpd
Priority: optional
Description: verifies crawlers and applies a site's rules to them
 The sailcheck command, a systemd unit for "sailcheck serve", and the module
 for nginx $nginx.
END

package=$folder/sailcheck_${version}_$architecture.deb
dpkg-deb --root-owner-group --build "$root" "$package" >/dev/null
echo "$package"
