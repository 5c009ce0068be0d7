//! What the size of a robots.txt, and a hostile one, cost a crawler's request.

use std::fmt::Write;
use std::hint::black_box;
use std::time::Instant;

use anyhow::{Context, ensure};
use sailcheck_core::{Action, Bundle, Config, HeldCopy, MAX_ROBOTS_SIZE, Request, RobotsBlock, Timestamp, compile};

use crate::timing::{Effort, race};

const NOW: Timestamp = Timestamp::from_millis(1_796_083_200_000);

const SITE: &str = r#"
    policy.mode = "enforce"
    lists = [{ origin = "example.com", services = ["bingbot"], category = "search", prefixes = ["8.8.8.0/24"] }]
"#;
const OBEY: &str = r#"
    robots = [{ file = "robots.txt" }]
    rules = [{ name = "obey", robots_txt = "disallowed", action = "reject" }]
"#;

const USER_AGENT: &[u8] = b"Mozilla/5.0 (compatible; bingbot/2.0; +http://www.bing.com/bingbot.htm)";

const TEN_LINES: &str = "User-agent: *\nDisallow: /wp-admin/\nAllow: /wp-admin/admin-ajax.php\nDisallow: /cart/\n\
    Disallow: /checkout/\nDisallow: /search\nDisallow: /*?s=\nDisallow: /*&sort=\nDisallow: /*.pdf$\nDisallow: /tag/\n";

const SECTIONS: [&str; 8] = ["news", "sport", "shop", "blog", "archive", "users", "media", "events"];

pub fn run(effort: Effort) -> anyhow::Result<()> {
    let size = if effort == Effort::Full { MAX_ROBOTS_SIZE } else { 4096 };
    ordinary_files(size, effort)?;
    hostile_files(size, effort)?;
    updates(if effort == Effort::Full { 20_000 } else { 20 })
}

fn ordinary_files(size: usize, effort: Effort) -> anyhow::Result<()> {
    let section = |n: usize| SECTIONS[n % SECTIONS.len()];
    let mixed = |n: usize| match n % 10 {
        0 => format!("Disallow: /*?filter{n}=\n"),
        1 => format!("Allow: /{}/{n}/*.html$\n", section(n)),
        _ => format!("Disallow: /{}/{n}/\n", section(n)),
    };
    let files = [
        ("ten lines", TEN_LINES.into()),
        ("500 KiB of paths", filled(TEN_LINES, size, |n| format!("Disallow: /{}/{n}/\n", section(n)))),
        ("500 KiB, a fifth with `*`", filled(TEN_LINES, size, mixed)),
        ("500 KiB of groups", filled(TEN_LINES, size, |n| format!("User-agent: Bot{n}\nDisallow: /{n}/\n"))),
    ];
    let targets = Vec::from_iter((0..2000).map(|n| match n % 10 {
        0 => format!("/search?q=words+{n}"),
        1 => format!("/{}/{}/?page=2&filter={n}", section(n), n * 7),
        _ => format!("/{}/{}/an-ordinary-title-{n}.html", section(n / 3), n * 13),
    }));
    let bundles = files.iter().map(|(_, file)| bundle(file)).collect::<anyhow::Result<Vec<_>>>()?;
    let passes = Vec::from_iter(bundles.iter().map(|bundle| || _ = black_box(rejected(bundle, &targets))));
    let times = race(&Vec::from_iter(passes.iter().map(|pass| pass as &dyn Fn())), effort);
    println!("| robots.txt | Rejected of {} | A crawler's request, ns | Against ten lines |", targets.len());
    println!("| --- | --- | --- | --- |");
    for (((name, _), bundle), time) in files.iter().zip(&bundles).zip(&times) {
        let (count, ratio) = (rejected(bundle, &targets), time.median / times[0].median);
        ensure!(count >= targets.len() / 10, "{name}: `Disallow: /search` was not applied");
        println!("| {name} | {count} | {} | {ratio:.2} |", time.per(targets.len()));
    }
    Ok(())
}

/// Each path is four times as long as the last, so a linear cost grows fourfold.
fn hostile_files(size: usize, effort: Effort) -> anyhow::Result<()> {
    let start = "User-agent: *\n";
    let bits = |n: usize| format!("{n:016b}").replace('0', "*a").replace('1', "*aa");
    let files = [
        ("one pattern of 1,000 `*a`, then `*b`", format!("{start}Disallow: /{}*b\n", "*a".repeat(1000))),
        (
            "500 KiB of patterns that share their pieces",
            filled(start, size, |n| format!("Disallow: /{}*b*a\n", bits(n))),
        ),
    ];
    println!("\n| Hostile robots.txt | A path of 2,000 `a`, µs | 8,000 | 32,000 |\n| --- | --- | --- | --- |");
    for (name, file) in files {
        let (bundle, targets) =
            (bundle(&file)?, [2000, 8000, 32_000].map(|length| [format!("/{}", "a".repeat(length))]));
        let passes = targets.each_ref().map(|target| || _ = black_box(rejected(&bundle, target)));
        let times = race(&passes.each_ref().map(|pass| pass as &dyn Fn()), effort);
        println!("| {name} | {} |", Vec::from_iter(times.iter().map(|time| time.per(1000).to_string())).join(" | "));
    }
    Ok(())
}

fn updates(most_that_fit: usize) -> anyhow::Result<()> {
    println!(
        "\n| Paths in a rule | `robots --update`, with reading the configuration, ms | Bytes |\n| --- | --- | --- |"
    );
    for count in [most_that_fit / 4, most_that_fit, most_that_fit * 4] {
        let paths = (0..count).fold(String::new(), |paths, n| paths + &format!("'/p/{n}/*',"));
        let text = format!("{SITE}rules = [{{ name = 'a', paths = [{paths}], action = 'reject' }}]");
        let start = Instant::now();
        let block = RobotsBlock::new(&Config::parse(text.as_bytes()).value.context("invalid configuration")?, None)?;
        let updated = block.update(TEN_LINES.as_bytes()).value.context("the update failed")?;
        println!("| {count} | {} | {} |", start.elapsed().as_millis(), updated.bytes.len());
    }
    Ok(())
}

/// A file of nearly that many bytes.
fn filled(start: &str, size: usize, line: impl Fn(usize) -> String) -> String {
    let mut file = String::from(start);
    for line in (0..).map(line) {
        if file.len() + line.len() > size || write!(file, "{line}").is_err() {
            break;
        }
    }
    file
}

fn bundle(file: &str) -> anyhow::Result<Bundle> {
    let config = Config::parse([SITE, OBEY].concat().as_bytes()).value.context("invalid configuration")?;
    let compiled = compile(&config, &[HeldCopy::new("robots.txt", file.as_bytes(), None)], NOW);
    ensure!(compiled.diagnostics.is_empty(), "{:?}", compiled.diagnostics);
    Ok(Bundle::from_bytes(compiled.value.context("no bundle")?)?)
}

fn rejected(bundle: &Bundle, targets: &[String]) -> usize {
    let verdicts = targets.iter().map(|target| {
        bundle.verify(&Request { address: b"8.8.8.8", user_agent: USER_AGENT, path: target.as_bytes(), now: NOW })
    });
    verdicts.filter(|verdict| verdict.action() == Action::Reject).count()
}
