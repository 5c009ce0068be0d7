//! The native benchmarks, and the workloads that all benchmarks share. `docs/reference/performance.md` gives the method.

mod compiling;
mod peers;
mod real;
mod robots;
mod site;
mod timing;
mod verdicts;
mod workload;

use std::fs;
use std::path::Path;

use real::RealData;
use site::Scale;
use timing::Effort;
use workload::Workload;

fn main() -> anyhow::Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    let real = RealData::read()?;
    match arguments[..] {
        ["workloads", folder, ref scales @ ..] => write_workloads(&real, Path::new(folder), scales),
        ["verdicts"] => verdicts::run(&real, Effort::Full),
        ["compiling"] => compiling::run(&real, Effort::Full),
        ["robots"] => robots::run(Effort::Full),
        ["quick"] => verdicts::run(&real, Effort::Quick)
            .and_then(|()| compiling::run(&real, Effort::Quick))
            .and_then(|()| robots::run(Effort::Quick)),
        _ => anyhow::bail!("usage: sailcheck-bench verdicts | compiling | robots | quick | workloads FOLDER [SCALE…]"),
    }
}

/// Writes `SCALE.bundle` and `SCALE.json` for the named scales, or for all.
fn write_workloads(real: &RealData, folder: &Path, names: &[&str]) -> anyhow::Result<()> {
    fs::create_dir_all(folder)?;
    for scale in Scale::ALL.into_iter().filter(|scale| names.is_empty() || names.contains(&scale.name())) {
        let workload = Workload::new(real, scale)?;
        fs::write(folder.join(scale.name()).with_extension("bundle"), &workload.site.bundle)?;
        fs::write(folder.join(scale.name()).with_extension("json"), serde_json::to_vec(&workload)?)?;
    }
    Ok(())
}
