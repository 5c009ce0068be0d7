//! The bindings of the refresher: [`Run`], with JavaScript's types.

use alloc::{format, string::String, vec::Vec};

use sailcheck_core::Config;
use sailcheck_holder::{FailureKind, Head, IdleCheck, JOB_SECONDS, Jitter, Limits, Route, Run, Step, USER_AGENT};
use wasm_bindgen::prelude::{JsError, wasm_bindgen};

use crate::timestamp;

/// What every run of a refresher starts from.
#[wasm_bindgen]
pub struct RefreshSettings {
    config: Config,
    limits: Limits,
}

#[wasm_bindgen]
impl RefreshSettings {
    /// Throws the errors of an invalid configuration.
    #[wasm_bindgen(constructor)]
    pub fn new(config: &[u8], writes_per_day: Option<u32>, subrequests_per_run: Option<u32>) -> Result<Self, JsError> {
        let checked = Config::parse(config);
        let errors: String = checked.errors().map(|error| format!("\n{error}")).collect();
        let config = checked
            .value
            .ok_or_else(|| JsError::new(&format!("sailcheck: the configuration is not valid:{errors}")))?;
        let limits = Limits::new(writes_per_day, subrequests_per_run);
        Ok(Self { config, limits: limits.map_err(|error| JsError::new(&format!("sailcheck: {error}")))? })
    }

    /// The URLs of the sources. Other calls identify a source by its index in this list.
    pub fn urls(&self) -> Vec<String> {
        self.config.sources().iter().map(|spec| spec.url.clone()).collect()
    }

    /// Returns `None` if the state's stamp says that a fetch is due.
    #[wasm_bindgen(js_name = idleCheck)]
    pub fn idle_check(&self, stamp: &str, now: f64) -> Option<RefreshIdleCheck> {
        IdleCheck::start(&self.config, stamp, timestamp(now)).map(RefreshIdleCheck)
    }

    /// Returns `None` while another run is fetching. Throws if a newer release wrote the state.
    pub fn start(self, state: Option<Vec<u8>>, now: f64, jitter: u16) -> Result<Option<RefreshRun>, JsError> {
        let run = Run::start(self.config, self.limits, state.as_deref(), timestamp(now), Jitter(jitter));
        Ok(run.map_err(|error| JsError::new(&format!("sailcheck: {error}")))?.map(RefreshRun))
    }
}

/// See [`IdleCheck`] for the steps.
#[wasm_bindgen]
pub struct RefreshIdleCheck(IdleCheck);

#[wasm_bindgen]
impl RefreshIdleCheck {
    #[wasm_bindgen(js_name = handleValue)]
    pub fn handle_value(&mut self, value: Option<Vec<u8>>, received: Option<f64>) {
        self.0.handle_value(value.as_deref(), received.map(timestamp));
    }

    /// Ends the check.
    #[wasm_bindgen(js_name = isIdle)]
    pub fn into_result(self) -> bool {
        self.0.is_idle()
    }
}

/// See [`Run`] for the steps.
#[wasm_bindgen]
pub struct RefreshRun(Run);

/// A request to make.
#[wasm_bindgen(getter_with_clone)]
pub struct RefreshRequest {
    #[wasm_bindgen(readonly)]
    pub url: String,
    #[wasm_bindgen(readonly)]
    pub accept: String,
    #[wasm_bindgen(readonly, js_name = userAgent)]
    pub user_agent: String,
    /// The time limit of the whole fetch.
    #[wasm_bindgen(readonly)]
    pub seconds: u32,
}

/// A bundle to store, with its metadata as JSON.
#[wasm_bindgen(getter_with_clone)]
pub struct RefreshPublication {
    #[wasm_bindgen(readonly)]
    pub bundle: Vec<u8>,
    #[wasm_bindgen(readonly)]
    pub metadata: String,
}

/// The state to store, and the stamp to keep beside it.
#[wasm_bindgen(getter_with_clone)]
pub struct RefreshState {
    #[wasm_bindgen(readonly)]
    pub json: String,
    #[wasm_bindgen(readonly)]
    pub stamp: Option<String>,
}

#[wasm_bindgen]
impl RefreshRun {
    #[wasm_bindgen(js_name = handleCopy)]
    pub fn handle_copy(&mut self, source: usize, body: Option<Vec<u8>>, received: Option<f64>, now: f64) {
        self.0.handle_copy(source, body, received.map(timestamp), timestamp(now));
    }

    pub fn plan(&mut self, now: f64) -> Option<String> {
        self.0.plan(timestamp(now))
    }

    #[wasm_bindgen(js_name = pollFetch)]
    pub fn poll_fetch(&mut self, now: f64) -> Option<usize> {
        self.0.poll_fetch(timestamp(now))
    }

    /// The next request of a fetch. There is none once it has ended.
    pub fn request(&self, source: usize) -> Option<RefreshRequest> {
        self.0.route(source).map(|route| RefreshRequest {
            url: route.url().as_str().into(),
            accept: route.resource().accept().into(),
            user_agent: USER_AGENT.into(),
            seconds: JOB_SECONDS,
        })
    }

    /// Says whether to read the body. If not, there may be another [`request`](Self::request).
    #[wasm_bindgen(js_name = handleHead)]
    pub fn handle_head(
        &mut self,
        source: usize,
        status: u16,
        location: Option<String>,
        retry_after: Option<String>,
        now: f64,
    ) -> bool {
        let [location, retry_after] = [&location, &retry_after].map(|value| value.as_ref().map(String::as_bytes));
        self.0.handle_head(source, Head { status, location, retry_after }, timestamp(now)) == Some(Step::ReadBody)
    }

    #[wasm_bindgen(js_name = handleChunk)]
    pub fn handle_chunk(&mut self, source: usize, chunk: &[u8], now: f64) -> bool {
        self.0.handle_chunk(source, chunk, timestamp(now))
    }

    #[wasm_bindgen(js_name = handleEnd)]
    pub fn handle_end(&mut self, source: usize, media_type: Option<String>, now: f64) -> Option<Vec<u8>> {
        self.0.handle_end(source, media_type.as_ref().map(String::as_bytes), timestamp(now)).map(Vec::from)
    }

    #[wasm_bindgen(js_name = handleStored)]
    pub fn handle_stored(&mut self, source: usize, now: f64) {
        self.0.handle_stored(source, timestamp(now));
    }

    /// Ends a fetch with the platform's error, or without one where it ran out of time.
    #[wasm_bindgen(js_name = handleError)]
    pub fn handle_error(&mut self, source: usize, cause: Option<String>, now: f64) {
        let failure =
            |route: &Route| cause.map_or_else(|| route.timed_out(), |cause| route.failure(FailureKind::Network, cause));
        if let Some(failure) = self.0.route(source).map(failure) {
            self.0.handle_failure(source, failure, timestamp(now));
        }
    }

    pub fn publish(&mut self, present: Option<Vec<u8>>, metadata: &str, now: f64) -> Option<RefreshPublication> {
        let publication = self.0.publish(present, metadata, timestamp(now))?;
        Some(RefreshPublication { bundle: publication.bundle, metadata: publication.metadata })
    }

    pub fn finish(&mut self, now: f64) -> Option<RefreshState> {
        self.0.finish(timestamp(now)).map(|(json, stamp)| RefreshState { json, stamp })
    }

    /// A JSON array.
    #[wasm_bindgen(js_name = takeNotes)]
    pub fn take_notes(&mut self) -> Result<String, JsError> {
        Ok(serde_json::to_string(&self.0.take_notes())?)
    }
}
