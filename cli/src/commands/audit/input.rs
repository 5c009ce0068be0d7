//! Opens logs, plain or compressed, and shows a progress bar.

use std::fs;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, bail};
use bzip2::read::MultiBzDecoder;
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use liblzma::read::XzDecoder;

use crate::files;

/// The bar appears only after this delay, so a quick run shows none.
const PROGRESS_DELAY: Duration = Duration::from_millis(500);

/// Opens one log, and decompresses it if necessary.
pub fn open(path: &Path, progress: &Progress) -> anyhow::Result<Box<dyn Read>> {
    let mut file = ProgressReader { file: files::open(path)?, progress: progress.clone() };
    let mut start = Vec::new();
    file.by_ref().take(8).read_to_end(&mut start).with_context(|| files::cannot_read(path))?;
    let whole = Cursor::new(start.clone()).chain(file);
    let unpacked: Box<dyn Read> = match start[..] {
        [0x1f, 0x8b, ..] => Box::new(MultiGzDecoder::new(whole)),
        // `pzstd` starts with a frame that is to be skipped.
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Box::new(zstd::Decoder::new(whole)?),
        [0xfd, b'7', b'z', b'X', b'Z', ..] => Box::new(XzDecoder::new_multi_decoder(whole)),
        [b'B', b'Z', b'h', b'1'..=b'9', ..] => Box::new(MultiBzDecoder::new(whole)),
        [b'P', b'K', 3, 4, ..] => {
            bail!("{} is a ZIP archive; pipe it through `unzip -p`, and give - as the log file", files::name(path))
        }
        _ => Box::new(whole),
    };
    Ok(Box::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(unpacked)))
}

/// A bar on standard error, if that is a terminal.
#[derive(Clone)]
pub struct Progress {
    bar: ProgressBar,
    /// `None` once the bar is shown.
    show_at: Option<Instant>,
}

impl Progress {
    /// Adds up the sizes of the logs. This also makes a wrong file name fail at once, before any log is read.
    pub fn over(logs: &[PathBuf]) -> anyhow::Result<Self> {
        let mut total = Some(0);
        for path in logs {
            total = total.zip(size(path)?).map(|(total, size)| total + size);
        }
        let template = match total {
            Some(_) => "{wide_bar:.cyan/dim} {percent:>3}%  {bytes} of {total_bytes}, {eta} left ",
            None => "{spinner:.cyan} {bytes} read, {bytes_per_sec}",
        };
        let style = ProgressStyle::with_template(template)?.progress_chars("━╸─");
        let bar = ProgressBar::with_draw_target(total, ProgressDrawTarget::hidden());
        let bar = bar.with_style(style).with_finish(ProgressFinish::AndClear);
        Ok(Self { bar, show_at: Some(Instant::now() + PROGRESS_DELAY) })
    }

    /// Hides the bar while `work` shows a bar of its own.
    pub fn suspend<T>(&self, work: impl FnOnce() -> T) -> T {
        self.bar.suspend(work)
    }

    pub fn finish(&self) {
        self.bar.finish_and_clear();
    }

    fn advance(&mut self, bytes: usize) {
        if self.show_at.take_if(|show_at| *show_at <= Instant::now()).is_some() && self.bar.is_hidden() {
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        self.bar.inc(bytes as u64);
    }
}

/// The size of a log. `None` for a pipe.
fn size(path: &Path) -> anyhow::Result<Option<u64>> {
    if files::is_stdio(path) {
        return Ok(None);
    }
    let file = fs::metadata(path).with_context(|| files::cannot_read(path))?;
    if file.is_dir() {
        bail!("{} is a folder; give the log files in it, such as {}", path.display(), path.join("*").display());
    }
    if !file.is_file() {
        return Ok(None);
    }
    files::open(path).map(|_| Some(file.len()))
}

struct ProgressReader<R> {
    file: R,
    progress: Progress,
}

impl<R: Read> Read for ProgressReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.file.read(buffer).inspect(|&length| self.progress.advance(length))
    }
}
