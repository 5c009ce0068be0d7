import { chmodSync } from "node:fs";
import { scratch } from "../../support/environment.mjs";
import { example } from "../servers.mjs";

/** In Debian's order. */
const MODULES =
  `mpm_event authz_core authz_host authz_user authn_core authn_file auth_basic access_compat env headers lua
  remoteip proxy proxy_http proxy_fcgi proxy_http2 http2 rewrite dir cache cache_disk`
    .split(/\s+/)
    .sort();

/** With WordPress's rewrite rules, and a header that would make every article public. */
function existing(site) {
  const cache = scratch();
  chmodSync(cache, 0o777);
  return `
    Protocols h2c http/1.1
    DocumentRoot ${site.documentRoot}
    CacheRoot ${cache}
    CacheEnable disk /
    RequestHeader set X-Site own
    Header set X-Frame-Options DENY
    ErrorDocument 404 /index.php?error
    ProxyPass /socket http://127.0.0.1:${site.httpPort}/socket upgrade=websocket
    ProxyPass /articles/proxied http://127.0.0.1:${site.httpPort}/articles/proxied
    ProxyPass /upload http://127.0.0.1:${site.httpPort}/upload
    ProxyPass /site.Echo h2c://127.0.0.1:${site.grpcPort}/site.Echo
    <Directory ${site.documentRoot}>
      RewriteEngine on
      RewriteCond %{REQUEST_FILENAME} !-f
      RewriteRule ^(?!.*\\.css$).* /index.php?page=$0 [L]
    </Directory>
    <FilesMatch \\.php$>
      SetHandler proxy:fcgi://127.0.0.1:${site.phpPort}
    </FilesMatch>
    <Location /articles/>
      Header always set Cache-Control "public, max-age=300"
    </Location>
    <Location /private/>
      AuthType Basic
      AuthName editors
      AuthUserFile ${site.passwords}
      Require valid-user
      Order allow,deny
      Allow from 192.0.2.1
      Satisfy any
    </Location>`;
}

export const apache = ({ port, balanced, patient, site, serve, application }) => ({
  files: {
    "httpd.conf": `
      ${MODULES.map((name) => `LoadModule ${name}_module /usr/lib/apache2/modules/mod_${name}.so`).join("\n")}
      ServerRoot \${FOLDER}
      DefaultRuntimeDir .
      PidFile httpd.pid
      ErrorLog "|/bin/cat"
      ServerName example.com
      User nobody
      Group nogroup
      ListenBacklog 4096
      Listen 127.0.0.1:${port}
      ${balanced ? "RemoteIPHeader X-Forwarded-For\nRemoteIPInternalProxy 127.0.0.1" : "RemoteIPProxyProtocol on"}
      ${example("apache/sailcheck.conf", { "/etc/apache2/": "" })}
      <VirtualHost *:${port}>
        ${site ? existing(site) : `AllowEncodedSlashes NoDecode\nProxyPass / http://127.0.0.1:${application}/ nocanon`}
      </VirtualHost>`,
    "sailcheck.lua": example("apache/sailcheck.lua", {
      "127.0.0.1:8080": `127.0.0.1:${serve}`,
      ...(patient && { "TIMEOUT = 1": "TIMEOUT = 60" }),
    }),
  },
  args: ["-d", ".", "-f", "httpd.conf", "-DFOREGROUND"],
});
