//! Where nginx calls the module while it runs: a worker's start and end, two phases, a filter and the variables.

use std::ptr::NonNull;
use std::rc::Rc;

use ngx::ffi::*;
use ngx::http::{HttpModuleLocationConf, HttpModuleMainConf, HttpModuleServerConf};

use super::config::Module;
use super::{ERROR, OK, Request, pool_string, without_panic};
use crate::decision::VARIABLES;
use crate::guard::Step;
use crate::serve::Serve;

const DECLINED: ngx_int_t = NGX_DECLINED as _;

static mut NEXT_HEADER_FILTER: ngx_http_output_header_filter_pt = None;

pub fn install(core: &mut ngx_http_core_main_conf_t) -> Option<()> {
    let handlers: [(_, ngx_http_handler_pt); 2] = [
        (ngx_http_phases_NGX_HTTP_SERVER_REWRITE_PHASE, Some(in_server)),
        (ngx_http_phases_NGX_HTTP_REWRITE_PHASE, Some(in_location)),
    ];
    // SAFETY: A phase's array holds handlers, and this is how each filter joins the chain.
    unsafe {
        for (phase, handler) in handlers {
            NonNull::new(ngx_array_push(&mut core.phases.get_mut(phase as usize)?.handlers))?.cast().write(handler);
        }
        NEXT_HEADER_FILTER = ngx_http_top_header_filter;
        ngx_http_top_header_filter = Some(filter_headers);
    }
    Some(())
}

pub fn add_variables(conf: &mut ngx_conf_t) -> Option<()> {
    for (index, (name, _)) in VARIABLES.iter().enumerate() {
        let mut name = ngx_str_t { len: name.len(), data: name.as_ptr().cast_mut() };
        // SAFETY: nginx copies the name, and returns null or a variable for us to fill in.
        let variable = unsafe { ngx_http_add_variable(conf, &mut name, NGX_HTTP_VAR_NOCACHEABLE as _).as_mut() }?;
        variable.get_handler = Some(get_variable);
        variable.data = index;
    }
    Some(())
}

pub unsafe extern "C" fn start_worker(cycle: *mut ngx_cycle_t) -> ngx_int_t {
    // SAFETY: nginx has set up this process and its cycle.
    let (cycle, kind) = unsafe { (&*cycle, ngx_process) };
    // The cache manager and the cache loader come here too.
    if matches!(kind as u32, NGX_PROCESS_WORKER | NGX_PROCESS_SINGLE) {
        without_panic((), || serves(cycle).iter().for_each(Serve::start));
    }
    OK
}

pub unsafe extern "C" fn stop_worker(cycle: *mut ngx_cycle_t) {
    // SAFETY: The cycle is still live.
    without_panic((), || serves(unsafe { &*cycle }).iter().for_each(|serve| serve.stop()));
}

fn serves(cycle: &ngx_cycle_t) -> &[Rc<Serve>] {
    Module::main_conf(cycle).map_or(&[], |main| &main.serves)
}

/// The `serve` of the block that the request is in. `None` where sailcheck is off.
fn serve_of<'r>(request: Request<'r>) -> Option<&'r Rc<Serve>> {
    request.read(Module::location_conf)?.serve.as_ref()
}

unsafe extern "C" fn in_server(request: *mut ngx_http_request_t) -> ngx_int_t {
    // SAFETY: The request is live during the call.
    let request = unsafe { Request::new(request) };
    let is_too_early = request.read(Module::server_conf).is_some_and(|server| server.depends_on_location);
    run_step(request, serve_of(request).filter(|_| !is_too_early))
}

unsafe extern "C" fn in_location(request: *mut ngx_http_request_t) -> ngx_int_t {
    // SAFETY: The request is live during the call.
    let request = unsafe { Request::new(request) };
    run_step(request, serve_of(request))
}

/// After a panic the request goes on without a verdict. Without memory, its connection is closed.
fn run_step(request: Request<'_>, serve: Option<&Rc<Serve>>) -> ngx_int_t {
    if request.is_follow_up() {
        return DECLINED;
    }
    without_panic(DECLINED, || match request.guard_or_new().map(|guard| guard.step(request, serve)) {
        Some(Step::Continue) => DECLINED,
        Some(Step::Wait) => NGX_DONE as _,
        Some(Step::Reject(rejection)) => request.send(rejection.status, &rejection.body),
        Some(Step::Close) | None => ERROR,
    })
}

unsafe extern "C" fn filter_headers(raw: *mut ngx_http_request_t) -> ngx_int_t {
    // SAFETY: The request is live during the call.
    let request = unsafe { Request::new(raw) };
    // A granted response that could not be made private is not sent.
    match without_panic(None, || request.guard().map_or(Some(()), |guard| guard.finish_response(request))) {
        // SAFETY: `install` set the next filter before this one could run.
        Some(()) => unsafe { NEXT_HEADER_FILTER.map_or(ERROR, |next| next(raw)) },
        None => ERROR,
    }
}

unsafe extern "C" fn get_variable(
    raw: *mut ngx_http_request_t,
    value: *mut ngx_variable_value_t,
    index: usize,
) -> ngx_int_t {
    // SAFETY: The request and its main request are live during the call.
    let request = unsafe { Request::new((*raw).main) };
    let text = without_panic(None, || VARIABLES.get(index)?.1(request.guard()?.decision(request, serve_of(request))?));
    // SAFETY: nginx gives us the value to fill in, and the copy lives as long as the request.
    unsafe {
        let value = &mut *value;
        value.set_not_found(text.is_none().into());
        value.set_valid(text.is_some().into());
        let Some(text) = text else { return OK };
        let Some(copy) = pool_string((*raw).pool, text.as_bytes()) else { return ERROR };
        value.set_len(copy.len as _);
        value.data = copy.data;
    }
    OK
}
