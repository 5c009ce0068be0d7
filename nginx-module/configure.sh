#!/usr/bin/env bash
# Copies nginx's source tree or headers, and configures the copy as the nginx that will load the module was configured.
#
# configure.sh SOURCE COPY
set -euo pipefail

source=$1 copy=$2

fail() {
  echo "$1" >&2
  exit 1
}

[ -f "$source/src/core/nginx.h" ] ||
  fail "$source holds no nginx source. Install nginx-dev, or name a source tree: make nginx-module NGINX_SOURCE=FOLDER"

if [ -f "$source/objs/Makefile" ]; then
  settings=$(cat "$source/objs/ngx_auto_config.h")
elif [ -f "$source/conf_flags" ]; then
  # Debian's nginx-dev sets NGX_CONF_FLAGS there.
  source "$source/conf_flags"
  settings=${NGX_CONF_FLAGS[*]}
else
  report=$(PATH=$PATH:/usr/sbin nginx -V 2>&1) ||
    fail "No nginx is installed to take the options from. Run ./configure in $source with those of your nginx."
  # Other modules do not change the binary interface, and would need their own sources and libraries.
  mapfile -t NGX_CONF_FLAGS < <(sed -n 's/^configure arguments://p' <<<"$report" | xargs -n 1 printf '%s\n' |
    grep -vE '^--add-|=dynamic$|^$')
  settings=${NGX_CONF_FLAGS[*]}
fi

# Configuring again would make cargo build again.
identity="$(realpath "$source") $settings $(find -L "$source/src" -name '*.h' -exec cat {} + | cksum)"
[ "$(cat "$copy/identity" 2>/dev/null)" = "$identity" ] && exit

rm -rf "$copy" && mkdir -p "$copy" && cp -RL "$source/." "$copy"
if [ ! -f "$copy/objs/Makefile" ]; then
  echo "Configuring a copy of $source" >&2
  # A git checkout has the script only in auto/.
  script=$([ -f "$copy/configure" ] && echo configure || echo auto/configure)
  (cd "$copy" && sh "$script" "${NGX_CONF_FLAGS[@]}") >"$copy/configure.log" 2>&1 || fail "$(tail "$copy/configure.log")"
fi
echo "$identity" >"$copy/identity"
