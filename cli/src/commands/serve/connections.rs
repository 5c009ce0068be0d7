//! Accepts connections within the limit on open files. Idle connections are closed to make room for new ones.

use std::collections::HashMap;
use std::net::Ipv4Addr;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use anyhow::Context;
use socket2::SockRef;
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::Handle;
use tokio::task::{AbortHandle, Id, JoinError, JoinSet};
use tokio::time::{Instant, sleep, timeout};

/// Limits the memory that connection buffers can use.
const MAX_CONNECTIONS: u64 = 2048;

/// The descriptors that are left for the fetcher, the resolver and the state file.
const RESERVED_FILES: u64 = 256;

/// A connection that has been idle this long may be closed to make room. If none has, new clients wait.
const MIN_IDLE_TIME: Duration = Duration::from_millis(500);

/// How many connections may wait to be accepted. The system lowers this to its own limit, such as `somaxconn`. With the
/// standard library's 128, a burst of connections from a proxy times out, and those requests pass unchecked.
const BACKLOG: i32 = 65_535;

/// Listens on an address, or on a port of loopback.
pub fn listen(address: &str) -> anyhow::Result<std::net::TcpListener> {
    let bound = match address.parse::<u16>() {
        Ok(port) => std::net::TcpListener::bind((Ipv4Addr::LOCALHOST, port)),
        Err(_) => std::net::TcpListener::bind(address),
    };
    bound
        .and_then(|listener| SockRef::from(&listener).listen(BACKLOG).map(|()| listener))
        .with_context(|| format!("cannot listen on {address} (--listen takes a free port, as in 127.0.0.1:8080)"))
}

/// The open connections, each with the task that answers it.
pub struct Connections {
    limit: usize,
    tasks: JoinSet<()>,
    open: HashMap<Id, (AbortHandle, Activity)>,
}

/// When a connection was opened, or last sent a request.
#[derive(Clone)]
pub struct Activity(Arc<Mutex<Instant>>);

impl Connections {
    pub fn new() -> Self {
        let files = rlimit::increase_nofile_limit(MAX_CONNECTIONS + RESERVED_FILES).unwrap_or(1024);
        let limit = files.saturating_sub(RESERVED_FILES).max(files / 2).min(MAX_CONNECTIONS);
        Self { limit: limit as usize, tasks: JoinSet::new(), open: HashMap::new() }
    }

    /// Waits for the next client, and for room for it.
    pub async fn accept(&mut self, listener: &TcpListener) -> TcpStream {
        loop {
            match listener.accept().await {
                Ok((stream, _)) => {
                    self.make_room().await;
                    return stream;
                }
                // The error is temporary, such as too many open files. Try again shortly.
                Err(_) => sleep(Duration::from_millis(100)).await,
            }
        }
    }

    /// Starts the task of a connection, which notes each request in its [`Activity`].
    pub fn spawn<F: Future<Output = ()> + Send + 'static>(&mut self, on: &Handle, answer: impl FnOnce(Activity) -> F) {
        let activity = Activity(Arc::new(Mutex::new(Instant::now())));
        let task = self.tasks.spawn_on(answer(activity.clone()), on);
        self.open.insert(task.id(), (task, activity));
    }

    /// Waits until all connections have closed.
    pub async fn ended(mut self) {
        while self.tasks.join_next().await.is_some() {}
    }

    async fn make_room(&mut self) {
        loop {
            while let Some(ended) = self.tasks.try_join_next_with_id() {
                self.forget(ended);
            }
            if self.open.len() < self.limit {
                return;
            }
            let Some((task, activity)) = self.open.values().min_by_key(|(_, activity)| activity.last()) else { return };
            let pause = MIN_IDLE_TIME.saturating_sub(activity.last().elapsed());
            if pause.is_zero() {
                task.abort();
            }
            if let Ok(Some(ended)) = timeout(pause.max(Duration::from_millis(10)), self.tasks.join_next_with_id()).await
            {
                self.forget(ended);
            }
        }
    }

    fn forget(&mut self, ended: Result<(Id, ()), JoinError>) {
        self.open.remove(&ended.map_or_else(|error| error.id(), |(id, ())| id));
    }
}

impl Activity {
    pub fn note_request(&self) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = Instant::now();
    }

    fn last(&self) -> Instant {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
