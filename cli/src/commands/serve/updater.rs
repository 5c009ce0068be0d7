//! Keeps the bundle up to date with the configuration and the state file. After any error, the last good bundle is
//! still served.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use arc_swap::ArcSwap;
use sailcheck_core::{Bundle, Diagnostic, Printable};
use sailcheck_holder::{StoredCopy, Validity, carried_note};
use tokio::sync::watch;
use tokio::time::{MissedTickBehavior, interval};

use super::inputs::Inputs;
use super::published::{Health, Part, Published, Served};
use crate::exit::CheckFailed;
use crate::fetcher::Fetcher;
use crate::options::Clock;
use crate::output;
use crate::state::jobs::JobState;
use crate::state::sources::{self, SourceStatus};
use crate::state::{Attempt, Scheduler, State};

/// How often the files, the state and the schedule are polled.
const TICK: Duration = Duration::from_secs(1);

pub struct Updater {
    inputs: Inputs,
    scheduler: Scheduler,
    clock: Clock,
    /// `None` only until the first compilation.
    latest: Option<Arc<Served>>,
    health: Health,
    /// The URLs of the sources whose first fetch has not ended.
    first_round: BTreeSet<String>,
    /// Whether the records fit the present configuration.
    is_reconciled: bool,
    /// For each source at the last compilation: its copy's validity, whether it was in force, and whether it was
    /// doubted.
    compiled_from: Option<Vec<(Option<Validity>, bool, bool)>>,
    /// What the last compilation found, so that nothing is logged twice.
    diagnostics: Vec<Diagnostic>,
}

impl Updater {
    /// Compiles the first bundle before anything is fetched, because rules, names and DNS work without any copy.
    ///
    /// A filter or guard that polls this bundle loses nothing: [`Bundle::succession`] keeps the copies that it already
    /// has.
    pub fn start(inputs: Inputs, state: State, clock: Clock) -> anyhow::Result<(Self, Published)> {
        let mut updater = Self {
            scheduler: Scheduler::new(state, Fetcher::new(inputs.site.config.fetch()), clock),
            first_round: sources::fetched(&inputs.site.config).map(|spec| spec.url.clone()).collect(),
            inputs,
            clock,
            latest: None,
            health: Health::default(),
            is_reconciled: false,
            compiled_from: None,
            diagnostics: Vec::new(),
        };
        // A full disk must not switch the rules off.
        if let Err(error) = updater.reconcile().and(updater.compile_changes()) {
            updater.set_fault(Part::State, Some(format!("{error:#}")));
        }
        let first = updater.publication().ok_or_else(|| CheckFailed::Because("there is no bundle to serve".into()))?;
        Ok((updater, first))
    }

    /// Works until the sender of `stop` is dropped.
    pub async fn run(mut self, published: &ArcSwap<Published>, mut stop: watch::Receiver<()>) {
        let mut ticks = interval(TICK);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            tokio::select! {
                _ = stop.changed() => return,
                ended = self.scheduler.ended() => match ended {
                    Ok(attempts) => self.count(attempts),
                    Err(error) => self.set_fault(Part::State, Some(format!("{error:#}"))),
                },
                _ = ticks.tick() => {
                    if let Err(error) = self.tick() {
                        self.set_fault(Part::State, Some(format!("{error:#}")));
                    }
                    if let Some(next) = self.publication() {
                        published.store(Arc::new(next));
                    }
                }
            }
        }
    }

    fn tick(&mut self) -> anyhow::Result<()> {
        if self.inputs.reload(self.clock.now()) {
            self.scheduler.fetcher = Fetcher::new(self.inputs.site.config.fetch());
            (self.is_reconciled, self.compiled_from) = (false, None);
        }
        self.set_fault(Part::Config, self.inputs.fault.clone());
        // A new policy is served even while the state cannot be used.
        self.reopen().and_then(|()| self.reconcile()).and(self.compile_changes())?;
        self.scheduler.plan(&self.inputs.site.config, &self.health.sources);
        self.scheduler.start_fetches()?;
        // A read succeeds even on a full disk. So clear the fault only when no write is pending.
        if self.scheduler.remaining() == 0 {
            self.set_fault(Part::State, None);
        }
        Ok(())
    }

    fn reopen(&mut self) -> anyhow::Result<()> {
        if let Some(state) = self.scheduler.state.reopened()? {
            output::warn(
                "the state file was deleted or replaced; the bundle keeps its current lists until they are \
                 fetched again",
            );
            self.scheduler = Scheduler::new(state, self.scheduler.fetcher.clone(), self.clock);
            self.is_reconciled = false;
        }
        Ok(())
    }

    fn reconcile(&mut self) -> anyhow::Result<()> {
        if !self.is_reconciled {
            self.scheduler.state.write(|file| sources::reconcile(file, &self.inputs.site.config, self.clock.now()))?;
            self.is_reconciled = true;
        }
        Ok(())
    }

    /// Recompiles if the copies have changed. Another process may have changed them too.
    fn compile_changes(&mut self) -> anyhow::Result<()> {
        let (config, now) = (&self.inputs.site.config, self.clock.now());
        let read = self.scheduler.state.read(|file| {
            self.health.sources = sources::of(file, config)?;
            let records = self.health.sources.iter().map(|status| &status.record);
            let held: Vec<_> =
                records.map(|record| (record.held(), record.in_force(now).is_some(), record.is_doubted())).collect();
            let is_new = self.compiled_from.as_ref() != Some(&held);
            is_new.then(|| Ok((held, sources::copies(file, config)?))).transpose()
        });
        match read {
            Ok(None) => Ok(()),
            Ok(Some((held, copies))) => {
                self.compiled_from = Some(held);
                self.compile(copies)?;
                self.health.sources =
                    sources::note_compiled(&self.scheduler.state, &self.inputs.site.config, &self.diagnostics)?;
                Ok(())
            }
            Err(error) if self.compiled_from.is_none() => {
                self.compiled_from = Some(Vec::new());
                self.compile(Vec::new()).and(Err(error))
            }
            Err(error) => Err(error),
        }
    }

    /// Compiles those copies and the local files. What is missing from them is carried over from the latest bundle.
    fn compile(&mut self, mut copies: Vec<StoredCopy>) -> anyhow::Result<()> {
        let (site, now) = (&self.inputs.site, self.clock.now());
        copies.extend(self.inputs.copies().cloned());
        self.health.files = self.inputs.copies().map(|copy| (copy.url.clone(), copy.doubted)).collect();
        let compiled = site.compile(&copies, now);
        let mut unreported = compiled.diagnostics.clone();
        unreported.retain(|found| !self.diagnostics.contains(found));
        // A log that cannot be written must not stop the work.
        let _ = site.write_diagnostics(&mut anstream::stderr(), &copies, &unreported);
        self.set_fault(
            Part::Bundle,
            compiled.errors().next().map(|error| match &error.source {
                Some(url) => format!("{url} is left out of the bundle"),
                None => "no new bundle could be compiled".into(),
            }),
        );
        self.diagnostics = compiled.diagnostics;
        let Some(offered) = compiled.value else { return Ok(()) };
        let next = Bundle::succession(self.latest.as_ref().map(|latest| &latest.bundle), offered, now)?;
        if self.latest.as_ref().is_none_or(|latest| latest.bytes != next.bytes) {
            carried_note(&next.carried).inspect(|note| output::warn(note));
            let next = Served::new(next.bundle, next.bytes);
            let mode = self.inputs.site.config.mode_summary();
            output::note(format_args!("Compiled the bundle {}: {} bytes. {mode}", next.etag, next.bytes.len()));
            self.latest = Some(Arc::new(next));
        }
        Ok(())
    }

    fn publication(&mut self) -> Option<Published> {
        self.health.is_ready |= self.first_round_has_ended();
        Some(Published { served: self.latest.clone()?, health: self.health.clone() })
    }

    /// Whether every first fetch has ended, in success or failure. A source whose copy is in force is not waited for.
    /// If the state file fails, nothing can be fetched, so the round counts as ended.
    fn first_round_has_ended(&mut self) -> bool {
        let now = self.clock.now();
        let is_awaited = |SourceStatus { state, record, .. }: &SourceStatus| {
            record.in_force(now).is_none() && (*state == JobState::Pending || record.needs_turn(now))
        };
        self.first_round
            .retain(|url| self.health.sources.iter().any(|status| status.url == *url && is_awaited(status)));
        self.first_round.is_empty() || self.health.faults.contains_key(&Part::State)
    }

    fn count(&mut self, attempts: Vec<Attempt>) {
        self.set_fault(Part::State, None);
        for Attempt { url, record, warning } in attempts {
            self.health.fetches += 1;
            if let Some(failure) = record.failure() {
                *self.health.failures.entry(failure.kind).or_default() += 1;
            }
            warning.inspect(|warning| output::warn(warning));
            let now = self.clock.now();
            match record.summary(&url, now) {
                summary if record.is_healthy(now) => output::note(format_args!("Fetched {}", Printable(summary))),
                summary => output::warn(summary),
            }
        }
    }

    /// Logs a fault when it first appears.
    fn set_fault(&mut self, part: Part, fault: Option<String>) {
        match fault {
            Some(fault) if self.health.faults.get(&part) != Some(&fault) => {
                output::warn(format_args!("{fault}; still serving the last valid version"));
                self.health.faults.insert(part, fault);
            }
            Some(_) => {}
            None => drop(self.health.faults.remove(&part)),
        }
    }
}
