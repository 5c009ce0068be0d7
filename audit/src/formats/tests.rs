//! One line of each format, laid out as its maker documents it, and the ways in which a client can bend it.

use serde_json::json;

use super::*;

/// 2026-12-01T10:00:00Z
const TIME: i64 = 1_796_119_200;

const IIS_FIELDS: &str =
    "#Fields: date time s-ip cs-method cs-uri-stem c-ip cs(User-Agent) sc-status X-Forwarded-For\n";
const CLOUDFRONT_FIELDS: &str = "#Version: 1.0\n#Fields: date time x-edge-location c-ip cs-uri-stem cs(User-Agent)\n";

/// Each records `/a` at [`TIME`], from the client 192.0.2.1 with the header `Bot/1 "x"`.
fn samples() -> Vec<(Format, String)> {
    let alb = r#"2026-12-01T10:00:00.186641Z app/site/50dc 192.0.2.1:2817 10.0.0.1:80 0.000 0.001 0.000 200 200 34 366 "GET https://example.com:443/a HTTP/2.0" "Bot/1 \x22x\x22" - - arn:aws:x "Root=1-5" "-""#;
    let cloudfront = "2026-12-01\t10:00:00\tLAX1\t392\t192.0.2.1\tGET\td1.example\t/a\t200\t-\tBot/1%20%22x%22";
    let lines = [
        (Format::Combined, r#"192.0.2.1 - - [01/Dec/2026:10:00:00 +0000] "GET /a HTTP/1.1" 200 5 "-" "Bot/1 \"x\"""#),
        (
            Format::Combined,
            r#"192.0.2.1 - "" [01/Dec/2026:11:30:00 +0130] "GET /a HTTP/1.1" 401 - "\\" "Bot/1 \x22x\x22" "-" 0.1"#,
        ),
        (
            Format::Combined,
            r#"10.0.0.1:443 192.0.2.1 - - [01/dec/2026:02:00:00 -0800] "GET /a HTTP/1.1" 200 5 "-" "Bot/1 \"x\"""#,
        ),
        (
            Format::Combined,
            r#"192.0.2.1 ident ann [2026-12-01T11:00:00+01:00] "GET http://example.com/a HTTP/1.1" 200 5 "-" "Bot/1 \"x\"""#,
        ),
        (
            Format::Combined,
            r#"192.0.2.9, 192.0.2.1 - - [01/Dec/2026:10:00:00 +0000] "GET /a HTTP/1.1" 200 5 "-" "Bot/1 \"x\"""#,
        ),
        (
            Format::Combined,
            r#"192.0.2.1 - 192.0.2.9 - [x] \"y [01/Dec/2026:10:00:00 +0000] "GET /a HTTP/1.1" 200 5 "\" \"Other" "Bot/1 \"x\"""#,
        ),
        (
            Format::Envoy,
            r#"[2026-12-01T10:00:00.310Z] "GET /a HTTP/2" 204 - 154 0 226 100 "192.0.2.9,192.0.2.1" "Bot/1 "x"" "cc21" "example.com" "10.0.2.1:80""#,
        ),
        (
            Format::Istio,
            r#"[2026-12-01T10:00:00.310Z] "GET /a HTTP/2" 503 UF reset - "TLS error: 2" 0 91 4 - "192.0.2.9" "Bot/1 "x"" "cc21" "example.com" "10.0.2.1:80" outbound|80||web - 10.0.0.2:8443 192.0.2.1:0 example.com default"#,
        ),
        (Format::Alb, &format!("h2 {alb}")),
        (Format::Alb, alb),
        (Format::W3c, &format!("{IIS_FIELDS}2026-12-01 10:00:00 10.0.0.1 GET /a 192.0.2.1 Bot/1+\"x\" 200 192.0.2.9")),
        (Format::CloudFront, &format!("{CLOUDFRONT_FIELDS}2026-12-01\t10:00:00\tLAX1\t192.0.2.1\t/a\tBot/1%20%22x%22")),
        (
            Format::CloudFront,
            &format!("{CLOUDFRONT_FIELDS}2026-12-01\t10:00:00\tLAX1\t192.0.2.1\t/a\tBot/1%2520%2522x%2522"),
        ),
        (Format::CloudFront, &format!("{cloudfront}{}", "\t-".repeat(22))),
        (
            Format::CloudFront,
            r#"{"date":"2026-12-01","time":"10:00:00","c-ip":"192.0.2.1","cs-uri-stem":"/a","cs(User-Agent)":"Bot/1%20%22x%22"}"#,
        ),
        (
            Format::Caddy,
            r#"{"ts":1796119200.6,"logger":"http.log.access.log0","request":{"remote_ip":"10.0.0.1","client_ip":"192.0.2.1","uri":"/a","headers":{"Clientip":["192.0.2.9"],"User-Agent":["Bot/1 \"x\""]}}}"#,
        ),
        (
            Format::Caddy,
            r#"{"ts":"2026-12-01T11:00:00.000+0100","request":{"remote_addr":"192.0.2.1:80","uri":"/a","headers":{"User-Agent":["Bot\/1 \u0022x\""]}}}"#,
        ),
        (
            Format::Cloudflare,
            r#"{"ClientIP":"192.0.2.1","ClientRequestURI":"/a","ClientRequestUserAgent":"Bot/1 \"x\"","EdgeStartTimestamp":1796119200123456789}"#,
        ),
        (
            Format::Cloudflare,
            r#"{"ClientRequestPath":"/a","ClientRequestUserAgent":"Bot/1 \"x\"","EdgeEndTimestamp":"2026-12-01T10:00:00Z","ClientIP":"192.0.2.1"}"#,
        ),
        (
            Format::Istio,
            r#"{"start_time":"2026-12-01T10:00:00.4Z","path":"/a","route_name":null,"x_forwarded_for":null,"user_agent":"Bot/1 \"x\"","downstream_remote_address":"192.0.2.1:0"}"#,
        ),
        (
            Format::EnvoyGateway,
            r#"{"downstream_remote_address":"192.0.2.1:5","start_time":"2026-12-01T10:00:00.1Z","user-agent":"Bot/1 \"x\"","x-envoy-origin-path":"/a","x-forwarded-for":"192.0.2.9,192.0.2.1"}"#,
        ),
        (
            Format::EnvoyExample,
            r#"{"address":"192.0.2.1","path":"/a","time":"2026-12-01T10:00:00.1Z","user_agent":"Bot/1 \"x\"","verdict":null}"#,
        ),
        (
            Format::GoogleCloud,
            r#"{"httpRequest":{"remoteIp":"192.0.2.1","requestUrl":"https://example.com/a","userAgent":"Bot/1 \"x\"","responseSize":"5"},"timestamp":"2026-12-01T10:00:00.1Z"}"#,
        ),
        (
            Format::Traefik,
            r#"{"ClientAddr":"192.0.2.1:5","ClientHost":"192.0.2.9","RequestPath":"/a","StartUTC":"2026-12-01T10:00:00.1Z","request_User-Agent":"Bot/1 \"x\""}"#,
        ),
        (
            Format::NginxJson,
            r#"{"time_local":"01/Dec/2026:10:00:00 +0000","remote_addr":"192.0.2.1","request":"GET /a HTTP/1.1","http_user_agent":"Bot/1 \"x\""}"#,
        ),
        (
            Format::Haproxy,
            r#"192.0.2.1:5 [01/Dec/2026:10:00:00.120] in~ web/1 1/0/0/3/4 200 5 - - ---- 1/1/0/0/0 0/0 {Bot/1 #22x#22|www.a-long-name.example} {text/html} "GET /a HTTP/1.1""#,
        ),
        (
            Format::NginxProxyManager,
            r#"[01/Dec/2026:10:00:00 +0000] - 200 200 - GET https example.com "/a" [Client 192.0.2.1] [Length 5] [Gzip -] [Sent-to 10.0.0.5] "Bot/1 \x22x\x22" "-""#,
        ),
        (
            Format::NginxProxyManager,
            r#"[01/Dec/2026:10:00:00 +0000] 301 - GET http example.com "/a" [Client 192.0.2.1] [Length 5] [Gzip 2.5] "Bot/1 \x22x\x22" "-""#,
        ),
    ];
    lines.map(|(format, text)| (format, text.to_owned())).into()
}

/// What `look` sees in the entry of the last line.
fn read_as<T>(layout: &Layout, text: impl AsRef<[u8]>, look: impl Fn(&Entry<'_>) -> T) -> Result<T, Unreadable> {
    let (parser, mut context, mut seen) = (Parser::new(layout), Context::default(), None);
    for line in text.as_ref().split(|&byte| byte == b'\n') {
        parser.parse(&mut context, line, has_codes(line), |entry| assert!(seen.replace(look(entry)).is_none()))?;
    }
    Ok(seen.unwrap())
}

fn read<T>(text: impl AsRef<[u8]>, look: impl Fn(&Entry<'_>) -> T) -> Result<T, Unreadable> {
    read_as(&Layout::Known, text, look)
}

/// Whether it is the request of the samples.
fn is_the_request(entry: &Entry<'_>) -> bool {
    (entry.time, entry.path()) == (Some(TIME), &b"/a"[..])
        && entry.user_agent.as_deref() == Some(&br#"Bot/1 "x""#[..])
        && sailcheck_core::client_address(entry.client(0)) == "192.0.2.1".parse().ok()
}

fn client(text: &str, trusted_hops: usize) -> String {
    read(text, |entry| entry.client(trusted_hops).escape_ascii().to_string()).unwrap()
}

fn user_agent(text: impl AsRef<[u8]>) -> Option<Vec<u8>> {
    read(text, |entry| entry.user_agent.as_deref().map(<[u8]>::to_vec)).unwrap()
}

fn combined(head: &str, tail: &str) -> String {
    format!(r#"{head} [01/Dec/2026:10:00:00 +0000] "GET / HTTP/1.1" 200 5{tail}"#)
}

fn envoy(forwarded: &str, user_agent: &str) -> String {
    format!(r#"[2026-12-01T10:00:00.310Z] "GET / HTTP/2" 200 - 0 0 1 - "{forwarded}" "{user_agent}" "id" "host" "-""#)
}

#[test]
fn every_format_gives_the_same_request() {
    for (format, text) in samples() {
        assert_eq!(read(&text, |entry| (entry.format, is_the_request(entry))), Ok((format, true)), "{text}");
    }
}

#[test]
fn each_format_gives_the_status_the_host_and_the_referrer_that_it_has() {
    let head = "192.0.2.1 - - [01/Dec/2026:10:00:00 +0000]";
    let cloudfront = "2026-12-01\t10:00:00\tLAX1\t392\t192.0.2.1\tGET\td1.example\t/a\t403\tR\tBot\tq\t-\t-\t-\th";
    for (text, expected) in [
        (&*format!(r#"{head} "GET /a?q HTTP/1.1" 403 5 "R" "Bot""#), "403  R /a?q"),
        (&format!(r#"h:443 {head} "GET /a HTTP/1.1" 403 5 "R" "Bot""#), "403 h:443 R /a"),
        (&format!(r#""["h"] {head} "GET /a HTTP/1.1" 403 5 "R" "Bot"""#), "403 h R /a"),
        (&format!(r#""{head} "GET /a HTTP/1.1" 403 5 "R" "Bot"""#), "403  R /a"),
        (&format!(r#"{head} GET /a[1] HTTP/1.1 "403" 5 "R" "Bot" "-""#), "403  R /a[1]"),
        (&format!(r#"{head}  0.7 - "GET /a HTTP/1.1" 403 5 "R" "Bot""#), "403  R /a"),
        (&format!(r#"{head} "GET /a HTTP/1.1" 403 5 - "Bot" 1 "web" "http://10.0.0.2" 3ms"#), "403   /a"),
        (&envoy("-", "Bot"), "200 host  /"),
        (
            r#"h2 2026-12-01T10:00:00Z app/x 192.0.2.1:5 - -1 -1 -1 403 - 0 0 "GET https://h:443/a HTTP/2" "Bot""#,
            "403 h:443  /a",
        ),
        (
            r#"192.0.2.1:5 [01/Dec/2026:10:00:00.120] in web/1 1/0/0/3/4 403 5 - - ---- 1/1/0/0/0 0/0 {Bot} "GET /a HTTP/1.1""#,
            "403   /a",
        ),
        (
            r#"[01/Dec/2026:10:00:00 +0000] - 200 403 - GET https h "/a" [Client 192.0.2.1] [Length 5] [Gzip -] "Bot" "R""#,
            "403 h R /a",
        ),
        (&format!("{cloudfront}{}", "\t-".repeat(17)), "403 h R /a?q"),
        (
            "#Fields: c-ip cs(User-Agent) sc-status cs-host cs(Referer) cs-uri-stem\n\"192.0.2.1\" \"Bot\" 403 h \"R \"\"+\"\" \" /a",
            "403 h R \"\"+\"\"  /a",
        ),
        (
            r#"{"request":{"remote_ip":"::1","host":"h","uri":"/a","headers":{"User-Agent":["Bot"],"Referer":["R"]}},"status":403}"#,
            "403 h R /a",
        ),
        (
            r#"{"remote_addr":"::1","agent":"Bot","status":"403","host":"h","http_referer":"R","uri":"/a","args":"q"}"#,
            "403 h R /a?q",
        ),
    ] {
        let describe = |entry: &Entry<'_>| {
            assert_eq!(entry.user_agent.as_deref(), Some(&b"Bot"[..]), "{text}");
            let texts = [entry.host(), &entry.referrer, entry.path()].map(String::from_utf8_lossy);
            format!("{} {}", entry.status.unwrap(), texts.join(" "))
        };
        assert_eq!(read(text, describe).as_deref(), Ok(expected), "{text}");
    }
}

/// Each puts a line into one or more lines. Those that name a host name one that must not pass for the client.
const ENVELOPES: [fn(&str) -> String; 15] = [
    |line| json!({"log": format!("{line}\n"), "stream": "stdout", "time": "2026-12-02T00:00:00Z"}).to_string(),
    |line| json!({"MESSAGE": line, "__REALTIME_TIMESTAMP": "1796200000000000"}).to_string(),
    |line| json!({"MESSAGE": line.as_bytes()}).to_string(),
    |line| format!("2026-12-02T00:00:00.1Z stdout F {line}"),
    |line| format!("2026-12-02T00:00:00.123456789Z {line}"),
    |line| format!("web-1  | {line}"),
    |line| format!("\x1b[36mweb-1  |\x1b[0m {line}"),
    |line| format!("[pod/web-7d9/nginx] {line}"),
    |line| format!("Dec  2 00:00:00 192.0.2.9 nginx[12]: {line}"),
    |line| format!("<190>Dec  2 00:00:00 haproxy[12]: {line}"),
    |line| format!("2026-12-02T00:00:00.1+01:00 web1 nginx: {line}"),
    |line| format!("<190>1 2026-12-02T00:00:00Z 192.0.2.9 nginx 12 - [a b=\"\\]\"] {line}"),
    |line| format!("/var/log/access.log.1:{line}"),
    |line| format!("\x1b[35m\x1b[Kaccess.log\x1b[m\x1b[K\x1b[36m\x1b[K:\x1b[m\x1b[K{line}"),
    |line| {
        let (start, end) = line.split_at(line.len() / 2);
        format!("2026-12-02T00:00:00Z stderr P {start}\n2026-12-02T00:00:00Z stderr F {end}")
    },
];

#[test]
fn any_envelope_may_wrap_any_format_or_another_envelope() {
    let wrap = |text: &str, envelope: fn(&str) -> String| text.lines().map(envelope).collect::<Vec<_>>().join("\n");
    let mut faults = Vec::new();
    for (format, text) in samples() {
        for (place, inner) in ENVELOPES.into_iter().enumerate() {
            // A container's runtime splits lines once, and reads no other runtime's log.
            let outer = ENVELOPES[5..ENVELOPES.len() - 1].iter().map(|&outer| wrap(&wrap(&text, inner), outer));
            let runtimes = ENVELOPES[..4].iter().filter(|_| (4..14).contains(&place));
            let in_runtimes = runtimes.map(|&outer| wrap(&wrap(&text, inner), outer));
            for text in outer.chain(in_runtimes).chain([wrap(&text, inner)]) {
                let found = read(&text, |entry| (entry.format, is_the_request(entry)));
                if found != Ok((format, true)) {
                    faults.push(format!("{found:?} {text:.150}"));
                }
            }
        }
    }
    assert!(faults.is_empty(), "{} faults: {:#?}", faults.len(), &faults[..faults.len().min(12)]);
}

#[test]
fn a_line_that_docker_has_split_is_joined() {
    let line = combined("192.0.2.1 - -", &format!(r#" "{}" "Bot""#, "r".repeat(20_000))) + "\n";
    let (start, end) = line.split_at(16 * 1024);
    let pieces = [start, end].map(|piece| json!({"log": piece, "stream": "stdout"}).to_string());
    assert_eq!(user_agent(pieces.join("\n")).unwrap(), b"Bot");
}

#[test]
fn a_client_cannot_pass_a_line_of_its_own_for_the_servers() {
    let forged = combined("192.0.2.9 - -", r#" "-" "Bot""#);
    for line in [
        format!("2026/12/01 10:00:00 [error] 7#7: *1 open() failed, client: 192.0.2.1, referrer: \"x: {forged}"),
        format!("[Tue Dec 01 10:00:00.1 2026] [core:info] [client 192.0.2.1:5] AH00128: referer: {forged}"),
        format!("192.0.2.1 \"GET /\" x: {forged}"),
        format!("192.0.2.1 | {forged}"),
    ] {
        assert_ne!(read(&line, |entry| entry.client(0).to_vec()), Ok(b"192.0.2.9".into()), "{line}");
    }
}

#[test]
fn caddys_client_counts_only_where_a_client_cannot_have_chosen_it() {
    for (client_ip, forwarded, expected) in [
        ("192.0.2.1", "192.0.2.1", "192.0.2.1"),
        ("192.0.2.1", "192.0.2.9, 192.0.2.1", "192.0.2.1"),
        ("192.0.2.1", "192.0.2.9, 192.0.2.1, 10.0.0.2", "192.0.2.1"),
        ("10.0.0.1", "192.0.2.9", "10.0.0.1"),
        ("192.0.2.9", "192.0.2.9, 192.0.2.1", ""),
        ("192.0.2.9", "192.0.2.9:80, 192.0.2.1", ""),
        ("192.0.2.9", "junk, 192.0.2.9, 192.0.2.1", ""),
    ] {
        let request =
            json!({"remote_ip": "10.0.0.1", "client_ip": client_ip, "headers": {"X-Forwarded-For": [forwarded]}});
        assert_eq!(client(&json!({"request": request}).to_string(), 0), expected, "{forwarded}");
    }
}

#[test]
fn a_log_format_may_be_given_as_nginx_conf_has_it() {
    let line = "example.com\t\"Bot/1 \\x22x\\x22\" 2026-12-01T11:00:00+01:00 GET /a HTTP/1.1 192.0.2.1:502, 200 7";
    let bare = r#"$host\t"$http_user_agent" $time_iso8601 $request ${remote_addr}:$upstream_status $bytes_sent"#;
    let (start, end) = bare.split_at(26);
    for text in
        [bare.into(), format!("'{bare}'"), format!("log_format  mine escape=default '{start}' # why\r\n  '{end}';")]
    {
        let layout = Layout::Nginx(text.parse().unwrap());
        for line in [line.into(), ENVELOPES[0](line), ENVELOPES[8](line)] {
            assert_eq!(
                read_as(&layout, &line, |entry| (is_the_request(entry), entry.bytes)),
                Ok((true, Some(7))),
                "{line}"
            );
        }
        assert_eq!(read_as(&layout, "other", |_| ()), Err(Unreadable::NotTemplate));
    }
}

#[test]
fn a_log_format_never_lets_a_header_choose_the_client() {
    let layout = Layout::Nginx("$http_user_agent|$remote_addr|$http_referer".parse().unwrap());
    assert_eq!(read_as(&layout, "A|B|192.0.2.1|-", |entry| entry.client(0).to_vec()), Ok(b"192.0.2.1".into()));
    assert_eq!(read_as(&layout, "Bot|192.0.2.9|192.0.2.1|-", |_| ()), Err(Unreadable::AmbiguousTemplate));
}

#[test]
fn a_log_format_that_cannot_serve_is_refused() {
    for (text, error) in [
        (" - [] \"\"", LogFormatError::NoAddress),
        ("$remote_addr $request", LogFormatError::NoUserAgent),
        ("log_format a '$remote_addr", LogFormatError::Unclosed('\'')),
        (&"$remote_addr $http_user_agent ".repeat(101), LogFormatError::TooLong),
    ] {
        assert_eq!(text.parse::<LogFormat>().err(), Some(error));
    }
}

#[test]
fn the_short_cut_agrees_with_the_full_reader() {
    let mut random = fastrand::Rng::with_seed(3);
    let (usual, mut taken) = (combined("192.0.2.1 - -", r#" "http://r.example/" "Mozilla/5.0 (Bot)" "192.0.2.9""#), 0);
    for _ in 0..20_000 {
        let line = damaged(&usual, &mut random);
        if let Some(entry) = combined::parse_usual(&line) {
            let full = combined::parse(&line).and_then(Result::ok);
            assert_eq!(format!("{:?}", Some(entry)), format!("{full:?}"), "{}", line.escape_ascii());
            taken += 1;
        }
    }
    assert!(taken > 1000);
}

#[test]
fn the_columns_of_one_format_do_not_capture_the_lines_of_another() {
    for (format, text) in samples() {
        if !text.starts_with("2026-12-01\t") {
            assert_eq!(read(format!("{IIS_FIELDS}\u{feff}{text}"), |entry| entry.format), Ok(format), "{text}");
        }
    }
}

#[test]
fn escapes_are_undone_once() {
    let header = |field: &str| user_agent(combined("192.0.2.1 - -", &format!(r#" "-" "{field}""#))).unwrap();
    assert_eq!(header(r"a\tb\xA1\xb1\\x41\x5Cx41\q\xZ"), b"a\tb\xa1\xb1\\x41\\x41\\q\\xZ");
    assert_eq!(header(r"ends in\\"), br"ends in\");
    assert_eq!(header("-"), b"");
    let cloudfront = format!("{CLOUDFRONT_FIELDS}2026-12-01\t10:00:00\tLAX1\t192.0.2.1\t/\tMy%2520App/1%20(+x)");
    assert_eq!(user_agent(cloudfront).unwrap(), b"My%20App/1 (+x)");
    assert_eq!(user_agent(envoy("-", r"a\x41%20+")).unwrap(), br"a\x41%20+");
}

#[test]
fn json_may_hold_raw_bytes_and_repeated_headers() {
    let line = b"{\"request\":{\"remote_ip\":\"::1\",\"headers\":{\"User-Agent\":[\"One \xa1\",\"Two\"]}}}";
    assert_eq!(user_agent(line).unwrap(), "One \u{fffd},Two".as_bytes());
}

#[test]
fn a_format_without_the_header_differs_from_a_request_without_it() {
    assert_eq!(user_agent(combined("192.0.2.1 - -", "")), None);
    assert_eq!(user_agent("#Fields: c-ip cs-method\n192.0.2.1 GET"), None);
    assert_eq!(user_agent(r#"{"ClientIP":"192.0.2.1"}"#), None);
    assert_eq!(user_agent(r#"{"request":{"remote_ip":"192.0.2.1","headers":{}}}"#), Some(vec![]));
}

#[test]
fn forwarded_addresses_count_from_the_right_and_only_when_asked() {
    let caddy = r#"{"request":{"remote_ip":"10.0.0.1","headers":{"X-Forwarded-For":["192.0.2.9","192.0.2.1"]}}}"#;
    for line in [
        &combined("10.0.0.1 - -", r#" "-" "Bot" "192.0.2.9, 192.0.2.1""#),
        &envoy("192.0.2.9, 192.0.2.1,10.0.0.1", "Bot"),
        &format!("{IIS_FIELDS}2026-12-01 10:00:00 10.0.0.2 GET / 10.0.0.1 Bot 200 192.0.2.9,+192.0.2.1"),
        r#"{"downstream_remote_address":"10.0.0.1","x_forwarded_for":"192.0.2.9,192.0.2.1,10.0.0.1"}"#,
        caddy,
    ] {
        assert_eq!([0, 1, 2, 3].map(|hops| client(line, hops)), ["10.0.0.1", "192.0.2.1", "192.0.2.9", ""], "{line}");
    }
    assert_eq!(client(&envoy("-", "Bot"), 0), "");
}

#[test]
fn the_port_of_a_load_balancers_ipv6_client_is_no_part_of_its_address() {
    let line = r#"https 2026-12-01T10:00:00Z app/x 2001:db8::1:443 - -1 -1 -1 400 - 0 0 "- http://x:80- -" "-" - -"#;
    assert_eq!(client(line, 0), "2001:db8::1");
}

#[test]
fn a_line_that_leaves_the_client_open_is_skipped_with_its_reason() {
    let tail = r#" "-" "Bot""#;
    for (line, reason) in [
        (combined("192.0.2.9 192.0.2.1 - -", tail), Unreadable::AmbiguousClient),
        (combined("192.0.2.1 - -", r#" "-" "Mozilla/5.0 (compatible; Bot"#), Unreadable::Incomplete),
        (envoy(r#"192.0.2.9" "Bot,192.0.2.1"#, "curl"), Unreadable::AmbiguousQuotes),
        (envoy("192.0.2.1", r#"192.0.2.9" "Bot"#), Unreadable::AmbiguousQuotes),
        (envoy("192.0.2.1", "Bot") + " a b c 192.0.2.9 d e", Unreadable::Incomplete),
        ("2026-12-01 10:00:00 192.0.2.9 GET / 192.0.2.1 Bot 200".into(), Unreadable::NoHeader),
        (
            format!("{IIS_FIELDS}2026-12-01 10:00:00 10.0.0.1 GET / 192.0.2.9 192.0.2.1 Bot 200 -"),
            Unreadable::WrongColumns,
        ),
        ("#Fields: s-ip cs(User-Agent)\n192.0.2.9 Bot".into(), Unreadable::NoClientColumn),
        (r#"{"ip":"192.0.2.1","agent":"Bot"}"#.into(), Unreadable::UnknownJson),
        (r#"{"ClientIP":"192.0.2.1"} {"#.into(), Unreadable::InvalidJson),
        (format!(r#"{{"request":{}"#, "[".repeat(100_000)), Unreadable::InvalidJson),
        (r#"{"logger":"http.log.error","request":{"remote_ip":"192.0.2.1"}}"#.into(), Unreadable::NoRequest),
        (r#"[{"ClientIP":"192.0.2.1"}]"#.into(), Unreadable::JsonArray),
        (combined("192.0.2.1 - -", " \"-\" \"\x1b[2JBot\""), Unreadable::TerminalCodes),
        ("Access log of example.com".into(), Unreadable::UnknownFormat),
    ] {
        assert_eq!(read(&line, |_| ()), Err(reason), "{line:.200}");
    }
}

#[test]
fn named_fields_may_be_nested_or_have_dots_in_their_keys() {
    let [user_agent, time, path] = ["http.agent", "at", "url"].map(|name| Some(name.to_owned()));
    let names =
        Layout::Json(FieldNames { address: "a.client.ip".into(), user_agent, time, path, ..FieldNames::default() });
    for line in [
        r#"{"a":{"client":{"ip":"192.0.2.1"}},"http":{"agent":"Bot"},"at":"1796119200.5","url":"/a"}"#,
        r#"{"a.client.ip":"192.0.2.1","http.agent":"Bot","at":1796119200000,"url":"/a","ClientIP":"192.0.2.9"}"#,
        r#"{"a":{"client.ip":"192.0.2.1"},"http":{"agent":["Bot"]},"at":"01/Dec/2026:10:00:00 +0000","url":"/a"}"#,
    ] {
        let check = |entry: &Entry<'_>| {
            assert_eq!((entry.client(0), entry.time, entry.path()), (&b"192.0.2.1"[..], Some(TIME), &b"/a"[..]));
            assert_eq!(entry.user_agent.as_deref(), Some(&b"Bot"[..]));
        };
        assert_eq!(read_as(&names, line, check), Ok(()), "{line}");
    }
    assert_eq!(read_as(&names, r#"{"ClientIP":"192.0.2.1"}"#, |_| ()), Err(Unreadable::NoAddressField));
}

#[test]
fn a_time_does_not_depend_on_the_one_before() {
    for (text, after) in [
        ("10:00:07 +0000", Some(7)),
        ("10:00:59 +0000", Some(59)),
        ("10:00:5x +0000", None),
        ("10:00:00 -0100", Some(3600)),
        ("10:01:00 -0100", Some(3660)),
    ] {
        assert_eq!(times::any(format!("01/Dec/2026:{text}").as_bytes()), after.map(|after| TIME + after), "{text}");
    }
}

#[test]
fn a_time_without_a_zone_or_out_of_range_is_no_time() {
    for text in
        ["2026-12-01T10:00:00", "31/Feb/2026:10:00:00 +0000", "01/Dez/2026:10:00:00 +0000", "0", "-5", "1e30", "NaN"]
    {
        assert_eq!(times::any(text.as_bytes()), None, "{text}");
    }
}

pub fn damaged(text: &str, random: &mut fastrand::Rng) -> Vec<u8> {
    const BYTES: &[u8] = b"\"\" \\[]{}:,-\t#%x0|\x1b\xff";
    let mut bytes = text.as_bytes().to_vec();
    for _ in 0..random.usize(1..4) {
        let start = random.usize(..=bytes.len());
        let end = bytes.len().min(start + random.choice([0, 1, 5, 40, 400]).unwrap());
        bytes.splice(start..end, (0..random.usize(..3)).map(|_| *random.choice(BYTES).unwrap()));
    }
    bytes
}

#[test]
fn damaged_lines_never_panic() {
    let mut random = fastrand::Rng::with_seed(5);
    let (parser, mut context) = (Parser::new(&Layout::Known), Context::default());
    for (_, text) in samples() {
        for round in 0..1000 {
            let text = ENVELOPES.get(round % 30).map_or(text.clone(), |envelope| envelope(&text));
            for line in damaged(&text, &mut random).split(|&byte| byte == b'\n') {
                let _ = parser.parse(&mut context, line, true, |entry| assert!(!entry.client(1).contains(&b',')));
            }
        }
    }
}
