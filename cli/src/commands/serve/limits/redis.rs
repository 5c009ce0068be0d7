//! Counters in Redis or Valkey.
//!
//! Requests share one connection, and never wait for it to be opened. After a failure there is no connection until a
//! new one passes a test count. So only the requests at the start of an outage wait for the timeout.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use arc_swap::ArcSwapOption;
use redis::aio::MultiplexedConnection;
use redis::{AsyncConnectionConfig, Client, Script};
use sailcheck_core::{Count, Counter};
use tokio::sync::mpsc;
use tokio::time::{sleep, timeout};
use url::Url;

use super::TIME_LIMIT;
use crate::output;

pub(super) const SCRIPT: &str = include_str!("count.lua");

const CONNECT_TIMEOUT: Duration = Duration::from_secs(3);
const RECONNECT_PAUSE: Duration = Duration::from_millis(500);

/// How often the connection is tested. That also keeps a server or a firewall from closing it as idle.
const PROBE_INTERVAL: Duration = Duration::from_secs(10);

/// The test count. It writes a key, so a read-only replica or a full server fails the test.
const PROBE: Counter = Counter { key: 0, interval_micros: 1, burst: 1_000_000 };

/// Failures that are closer together than this are one outage, and get one warning.
const OUTAGE_GAP: Duration = Duration::from_secs(60);

/// This message never repeats the URL, which may contain a password.
const BAD_URL: &str = "--redis (or SAILCHECK_REDIS) takes a URL such as redis://HOST:6379 or \
    rediss://USER:PASSWORD@HOST:6379/0; percent-encode any punctuation in the password";

pub struct Redis {
    client: Client,
    script: Script,
    link: ArcSwapOption<Link>,
}

/// A connection that has proved to work.
struct Link {
    connection: MultiplexedConnection,
    /// A request that fails sends the reason here, which closes the connection.
    failures: mpsc::Sender<String>,
}

impl Redis {
    /// Parses the URL. Does not connect.
    pub fn new(url: &str) -> anyhow::Result<Self> {
        // An unescaped `?` or `#` in a password ends the authority early. The start of the password would then be read
        // as the port.
        let parsed = Url::parse(url).ok().context(BAD_URL)?;
        ensure!(parsed.fragment().is_none() && !parsed.query().is_some_and(|query| query.contains('@')), BAD_URL);
        let client = Client::open(url).ok().context(BAD_URL)?;
        Ok(Self { client, script: Script::new(SCRIPT), link: ArcSwapOption::empty() })
    }

    pub fn is_up(&self) -> bool {
        self.link.load().is_some()
    }

    /// `None` if Redis is down, or fails now.
    pub async fn count(&self, counter: Counter, time_limit: Duration) -> Option<Count> {
        let link = self.link.load_full()?;
        let counted = self.run_script(&link.connection, counter, time_limit).await;
        // Only the first failure needs reporting, so a full channel is fine.
        counted.map_err(|reason| link.failures.try_send(reason)).ok()
    }

    /// Connects, and does so again after each failure.
    pub async fn stay_connected(&self) {
        let address = self.client.get_connection_info().addr();
        let mut last_failure: Option<Instant> = None;
        let mut announce = true;
        loop {
            let reason = match self.connect().await {
                Ok(connection) => {
                    if std::mem::take(&mut announce) {
                        output::note(format_args!("Counting rate limits in Redis at {address}."));
                    }
                    self.use_until_failure(connection).await
                }
                Err(reason) => reason,
            };
            if last_failure.replace(Instant::now()).is_none_or(|last| last.elapsed() > OUTAGE_GAP) {
                announce = true;
                output::warn(format_args!(
                    "Redis at {address} fails ({}); until it is back, this process enforces each rate limit by itself",
                    self.without_password(&reason),
                ));
            }
            sleep(RECONNECT_PAUSE).await;
        }
    }

    async fn connect(&self) -> Result<MultiplexedConnection, String> {
        let config =
            AsyncConnectionConfig::new().set_connection_timeout(Some(CONNECT_TIMEOUT)).set_response_timeout(None);
        let connected = self.client.get_multiplexed_async_connection_with_config(&config).await;
        let connection = connected.map_err(|error| error.to_string())?;
        // The first run also loads the script, which takes two more round trips.
        for time_limit in [CONNECT_TIMEOUT, TIME_LIMIT] {
            self.run_script(&connection, PROBE, time_limit).await?;
        }
        Ok(connection)
    }

    /// Lets requests use the connection, and returns why that ended.
    async fn use_until_failure(&self, connection: MultiplexedConnection) -> String {
        let (failures, mut failed) = mpsc::channel(1);
        self.link.store(Some(Arc::new(Link { connection, failures })));
        let reason = loop {
            match timeout(PROBE_INTERVAL, failed.recv()).await {
                Ok(reason) => break reason.unwrap_or_default(),
                Err(_) => _ = self.count(PROBE, TIME_LIMIT).await,
            }
        };
        self.link.store(None);
        reason
    }

    async fn run_script(
        &self,
        connection: &MultiplexedConnection,
        counter: Counter,
        time_limit: Duration,
    ) -> Result<Count, String> {
        let mut call = self.script.key(format!("sailcheck:{:032x}", counter.key));
        call.arg(counter.interval_micros).arg(counter.burst);
        match timeout(time_limit, call.invoke_async(&mut connection.clone())).await {
            Ok(answer) => answer.map(Count::from_wait_ms).map_err(|error| error.to_string()),
            Err(_) => Err(format!("no answer within {} ms", time_limit.as_millis())),
        }
    }

    /// Hides the password in an error. A server that does not know a command repeats the command's arguments.
    fn without_password(&self, text: &str) -> String {
        let password = self.client.get_connection_info().redis_settings().password().filter(|it| !it.is_empty());
        password.map_or_else(|| text.into(), |password| text.replace(password, "***"))
    }
}
