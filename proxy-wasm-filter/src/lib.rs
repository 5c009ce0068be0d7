//! The sailcheck filter for Envoy and Istio. It makes the host calls, and the core decides.
//!
//! Envoy runs one instance of this module on each thread. There a [`plugin::Plugin`] keeps a bundle
//! current on its timer, and a [`request::RequestFilter`] gives each request its verdict from that
//! copy. A request that needs DNS waits with the thread's [`resolver::Resolver`], and the plug-in
//! takes it on from there. A request under a rate limit waits with its [`limits::Limits`]. The threads
//! meet only in shared data: on their timers, and where a request is counted.

mod call;
mod counters;
mod headers;
mod host;
mod ledger;
mod limits;
mod plugin;
mod poller;
mod request;
mod resolver;
mod settings;
mod shared;
mod statistics;
mod timer;
mod worker;

mod entry {
    proxy_wasm::main! {{
        // This also installs the hook that logs a panic.
        proxy_wasm::set_log_level(proxy_wasm::types::LogLevel::Info);
        proxy_wasm::set_root_context(|_| Box::new(crate::plugin::Plugin::default()));
    }}
}
