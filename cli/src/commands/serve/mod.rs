//! `sailcheck serve`
//!
//! One thread keeps the bundle fresh, and one for each core answers requests from what it last published.
//! So no request waits for the state file or for a compilation.

mod connections;
mod counts;
mod decision_log;
mod dns;
mod event_loops;
mod forwarded;
mod heads;
mod http;
mod inputs;
mod limits;
mod metrics;
mod published;
mod rejection;
mod router;
mod routes;
mod updater;
mod verify;

use std::path::PathBuf;
use std::sync::Arc;
use std::thread;

use anyhow::anyhow;
use arc_swap::ArcSwap;
use tokio::sync::watch;

use crate::fetcher::block_on;
use crate::options::Clock;
use crate::resolver::DnsOptions;
use crate::state::options::{SiteOption, StateOption};
use crate::state::{State, signals};
use crate::{files, output};
use counts::Counts;
use decision_log::DecisionLog;
use inputs::Inputs;
use limits::{Limits, Redis};
use routes::Routes;
use updater::Updater;

/// Run an HTTP server that checks requests for your proxy, and keeps the bundle up to date
///
/// Proxies ask /verify about each request, or download the bundle from /bundle. They can share DNS lookups at /dns and
/// rate limits at /count. For monitoring there are /healthz, /readyz and /metrics.
///
/// The server starts at once from the state file. It rebuilds the bundle when a source, the configuration or a local
/// list changes. Stop it with SIGTERM.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  sailcheck serve\n  sailcheck serve --listen 127.0.0.1:8080 --log decisions.jsonl")]
pub struct Args {
    #[command(flatten)]
    site: SiteOption,
    #[command(flatten)]
    file: StateOption,
    /// The address and port to listen on. A port alone means 127.0.0.1. Use 0.0.0.0:8080 to accept other machines
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8080")]
    listen: String,
    /// Log each request that claims to be a crawler to this file, as a line of JSON. Use - for standard output
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    /// Share rate limit counters between servers through Redis or Valkey: redis://HOST, or rediss://HOST for TLS
    #[arg(long, value_name = "URL", env = "SAILCHECK_REDIS", hide_env_values = true)]
    redis: Option<String>,
    #[command(flatten)]
    dns: DnsOptions,
    #[command(flatten)]
    clock: Clock,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    anyhow::ensure!(!files::is_stdio(&args.site.config), "--config needs a file, since it is watched for changes");
    let inputs = Inputs::load(&args.site.config, args.clock.now())?;
    if let Some(log) = &args.log {
        let lists = inputs.site.files().map(|(_, path)| path);
        let is_input = lists.chain([args.site.config, args.file.state.clone()]).any(|path| files::is_same(&path, log));
        anyhow::ensure!(!is_input, "--log would write into {}, which is an input; name another file", log.display());
    }
    let redis = args.redis.as_deref().map(str::trim).filter(|url| !url.is_empty()).map(Redis::new).transpose()?;
    let listener = connections::listen(&args.listen)?;
    let log = args.log.as_deref().map(DecisionLog::open).transpose()?;
    let (updater, first) = Updater::start(inputs, State::open_or_create(&args.file.state)?, args.clock)?;
    let routes = &Arc::new(Routes {
        published: ArcSwap::from_pointee(first),
        resolver: args.dns.resolver(),
        clock: args.clock,
        counts: Counts::default(),
        limits: Limits::new(redis, args.clock),
        log,
    });
    // Each side stops when the other has ended, for whatever reason.
    let ((serving, server_ended), (updating, mut updater_ended)) = (watch::channel(()), watch::channel(()));
    thread::scope(|scope| {
        let updates = scope.spawn(move || {
            let _updating = updating;
            block_on(updater.run(&routes.published, server_ended))
        });
        let served = block_on(async move {
            let _serving = serving;
            let signal = signals::stop_request()?;
            if routes.log.is_some() {
                decision_log::ignore_sighup()?;
            }
            output::note(format_args!("Serving http://{}/bundle", listener.local_addr()?));
            let counting = routes.clone();
            tokio::spawn(async move { counting.limits.stay_connected().await });
            let stop = async {
                tokio::select! {
                    () = signal => {}
                    _ = updater_ended.changed() => {}
                }
            };
            http::serve(listener, routes, stop).await
        });
        updates.join().map_err(|_| anyhow!("refreshing ended unexpectedly"))?.and(served)?
    })?;
    routes.log.iter().for_each(DecisionLog::flush);
    output::note("Stopped.");
    Ok(())
}
