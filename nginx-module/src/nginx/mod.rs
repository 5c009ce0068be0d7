//! nginx's calls, and all the `unsafe` code.
//!
//! Three facts hold throughout. nginx calls a module on one thread only. What it passes to a callback is valid during
//! that callback. Memory from a pool lives until the pool is destroyed, and the pool's cleanups run just before that.
//!
//! Every callback that runs more than a few lines goes through [`without_panic`].

mod caches;
mod config;
mod hooks;
mod realip;
mod request;
mod shared;
mod socket;
mod timer;

use std::ffi::c_char;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::{fmt, ptr};

use ngx::ffi::*;
pub use request::Request;
pub use shared::SharedBytes;
pub use socket::Socket;
pub use timer::Timer;

const OK: ngx_int_t = NGX_OK as _;
const ERROR: ngx_int_t = NGX_ERROR as _;

static mut MODULE: ngx_module_t = ngx_module_t {
    ctx: (&raw const config::CALLBACKS).cast_mut().cast(),
    commands: (&raw mut config::COMMANDS).cast(),
    type_: NGX_HTTP_MODULE as _,
    init_process: Some(hooks::start_worker),
    exit_process: Some(hooks::stop_worker),
    ..ngx_module_t::default()
};

const NAME: *const c_char = c"ngx_http_sailcheck_module".as_ptr();

// SAFETY: `load_module` looks these three up by name, and expects lists that end with a null pointer.
#[unsafe(export_name = "ngx_modules")]
static mut MODULES: [*mut ngx_module_t; 2] = [&raw mut MODULE, ptr::null_mut()];

#[unsafe(export_name = "ngx_module_names")]
static mut NAMES: [*const c_char; 2] = [NAME, ptr::null()];

/// Handlers and filters run in the reverse order of their modules. From this place, our handlers run before `rewrite`,
/// `if` and `return`, and our filter runs after `add_header` and `expires`.
#[unsafe(export_name = "ngx_module_order")]
static mut ORDER: [*const c_char; 3] = [NAME, c"ngx_http_headers_filter_module".as_ptr(), ptr::null()];

pub enum Level {
    Alert = NGX_LOG_ALERT as _,
    Error = NGX_LOG_ERR as _,
    Notice = NGX_LOG_NOTICE as _,
}

/// Writes to the main `error_log`.
pub fn log(level: Level, message: fmt::Arguments<'_>) {
    ngx::ngx_log_error!(level, ngx::log::ngx_cycle_log().as_ptr(), "sailcheck: {message}");
}

/// A panic that reached nginx would end the worker, with all its connections. Rust prints its cause to the error log.
fn without_panic<T>(fallback: T, run: impl FnOnce() -> T) -> T {
    catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(|_| {
        log(Level::Alert, format_args!("a step was skipped after a panic; please report this"));
        fallback
    })
}

/// Copies text into a pool, with the NUL after it that some modules expect of a header.
///
/// # Safety
///
/// The pool must be live.
unsafe fn pool_string(pool: *mut ngx_pool_t, text: &[u8]) -> Option<ngx_str_t> {
    // SAFETY: The new block has room for the text and one more byte.
    unsafe {
        let data = ptr::NonNull::new(ngx_pnalloc(pool, text.len() + 1))?.cast::<u8>().as_ptr();
        data.copy_from_nonoverlapping(text.as_ptr(), text.len());
        data.add(text.len()).write(0);
        Some(ngx_str_t { len: text.len(), data })
    }
}

/// The modules of a configuration, this one among them.
fn modules(conf: &ngx_conf_t) -> impl Iterator<Item = &ngx_module_t> {
    // SAFETY: The cycle counts its modules, and each is a static of nginx or of a library that stays loaded.
    unsafe { std::slice::from_raw_parts((*conf.cycle).modules, (*conf.cycle).modules_n).iter().map(|&module| &*module) }
}

fn commands(module: &ngx_module_t) -> impl Iterator<Item = &ngx_command_t> {
    // SAFETY: A module has no commands, or a static array that ends with a command without a name.
    (0..).map_while(|index| unsafe { module.commands.wrapping_add(index).as_ref() }.filter(|it| !it.name.is_empty()))
}
