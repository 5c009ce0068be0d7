//! A request, as the safe code sees it.

use std::borrow::Cow;
use std::ffi::c_void;
use std::marker::PhantomData;
use std::ptr::{self, NonNull};
use std::time::Duration;
use std::{iter, mem, slice};

use ngx::ffi::*;
use ngx::http::HttpModuleMainConf;
use sailcheck_core::SIGNATURE_HEADERS;

use super::config::Module;
use super::{Timer, pool_string, without_panic};
use crate::guard::Guard;

/// A request that is live for `'r`, and with it its pool and its connection.
#[derive(Clone, Copy)]
pub struct Request<'r>(*mut ngx_http_request_t, PhantomData<&'r ()>);

impl<'r> Request<'r> {
    /// # Safety
    ///
    /// The request must be live for `'r`.
    pub(super) unsafe fn new(request: *mut ngx_http_request_t) -> Self {
        Self(request, PhantomData)
    }

    /// Lends the fields for a moment only, since nginx changes them in the calls that we make.
    pub(super) fn read<T>(self, read: impl FnOnce(&ngx_http_request_t) -> T) -> T {
        // SAFETY: The request is live.
        read(unsafe { &*self.0 })
    }

    /// For a string of this request.
    fn bytes(self, text: ngx_str_t) -> &'r [u8] {
        // SAFETY: nginx neither frees nor rewrites a request's strings while it is live. An empty one may be null.
        if text.is_empty() { &[] } else { unsafe { slice::from_raw_parts(text.data, text.len) } }
    }

    /// Whether nginx made the request itself: a subrequest, or a `post_action` after the response.
    pub(super) fn is_follow_up(self) -> bool {
        self.read(|request| request.main != self.0 || request.post_action() != 0)
    }

    pub fn method(self) -> &'r [u8] {
        self.bytes(self.read(|request| request.method_name))
    }

    /// The path and the query as they were sent, whatever has been rewritten since.
    pub fn target(self) -> &'r [u8] {
        self.bytes(self.read(|request| request.unparsed_uri))
    }

    pub fn scheme(self) -> &'r [u8] {
        self.variable("scheme")
    }

    /// The host that nginx routes by. One in the request line overrides the header's.
    pub fn host(self) -> &'r [u8] {
        self.variable("host")
    }

    /// Like `host`, with the port from the `Host` header.
    pub fn authority(self) -> Vec<u8> {
        let header = self.lines("host").next().unwrap_or_default();
        let port = header.iter().rposition(|&byte| byte == b':').and_then(|colon| header.get(colon..));
        let port = port.filter(|port| port.iter().skip(1).all(u8::is_ascii_digit));
        [self.host(), port.unwrap_or_default()].concat()
    }

    /// As `$remote_addr` has it once `realip` has run.
    pub fn client_address(self) -> &'r [u8] {
        let realip = self.read(Module::main_conf).and_then(|main| main.realip.as_ref());
        // SAFETY: The request and its connection are live.
        self.bytes(unsafe { realip.map_or((*(*self.0).connection).addr_text, |realip| realip.address(self.0)) })
    }

    /// With repeated headers joined by a comma.
    pub fn user_agent(self) -> Cow<'r, [u8]> {
        let mut lines = self.lines("user-agent");
        let first = Cow::Borrowed(lines.next().unwrap_or_default());
        lines.fold(first, |mut joined, line| {
            joined.to_mut().extend(b", ".iter().chain(line));
            joined
        })
    }

    pub fn is_signed(self) -> bool {
        self.headers().any(|(name, _)| SIGNATURE_HEADERS.iter().any(|header| header.as_bytes() == name))
    }

    /// Each line's name, in lower case, and value.
    pub fn headers(self) -> impl Iterator<Item = (&'r [u8], &'r [u8])> {
        // SAFETY: The list holds headers, each of which has its name in lower case too.
        let lines = unsafe { entries(&raw mut (*self.0).headers_in.headers).map(|line| &*line) };
        let name = |line: &ngx_table_elt_t| ngx_str_t { len: line.key.len, data: line.lowcase_key };
        lines.filter(|line| line.hash != 0).map(move |line| (self.bytes(name(line)), self.bytes(line.value)))
    }

    /// The values of the header with that name, which must be in lower case.
    pub fn lines(self, name: &str) -> impl Iterator<Item = &'r [u8]> {
        self.headers().filter(move |(sent, _)| *sent == name.as_bytes()).map(|(_, value)| value)
    }

    fn variable(self, name: &str) -> &'r [u8] {
        let mut name = ngx_str_t { len: name.len(), data: name.as_ptr().cast_mut() };
        // SAFETY: nginx only reads the name, and returns null or a value in the request's pool.
        let value = unsafe { ngx_http_get_variable(self.0, &mut name, ngx_hash_key(name.data, name.len)).as_ref() };
        value.filter(|value| value.not_found() == 0).map_or(&[], |value| value.as_bytes())
    }

    /// Removes request headers by name. Like the other changes, it gives `None` if there is no memory.
    pub fn remove_headers(self, is_unwanted: fn(&[u8]) -> bool) -> Option<()> {
        // SAFETY: A list cannot lose an entry, so a copy replaces it. The old entries stay in the pool, and pointers to
        // them stay valid. A request that was cut short before its headers has no list, and gets one here.
        unsafe {
            let list = &raw mut (*self.0).headers_in.headers;
            if !(*list).last.is_null() && !self.headers().any(|(name, _)| is_unwanted(name)) {
                return Some(());
            }
            let kept: Vec<_> = entries(list).filter(|&line| !is_unwanted((*line).key.as_bytes())).collect();
            // Room for the verdict, too.
            if ngx_list_init(list, (*self.0).pool, kept.len() + 1, size_of::<ngx_table_elt_t>()) != super::OK {
                return None;
            }
            kept.into_iter().try_for_each(|line| NonNull::new(ngx_list_push(list)).map(|new| new.cast().write(*line)))
        }
    }

    /// Adds a request header, which every upstream protocol passes on. The name must be in lower case.
    pub fn add_header(self, name: &str, value: &str) -> Option<()> {
        // SAFETY: The list holds headers, and belongs to this request's pool.
        unsafe { push(&raw mut (*self.0).headers_in.headers, name, value) }
    }

    /// Sets response headers in place of any of the same name, and removes others. All names must be in lower case.
    pub fn override_response_headers(self, set: &[(impl AsRef<str>, impl AsRef<str>)], remove: &[&str]) -> Option<()> {
        let names = || set.iter().map(|(name, _)| name.as_ref()).chain(remove.iter().copied());
        // SAFETY: The list holds headers, and nginx skips one whose hash is 0. It keeps `Content-Type` apart.
        unsafe {
            let response = &raw mut (*self.0).headers_out;
            for line in entries(&raw mut (*response).headers).filter(|&line| (*line).hash != 0) {
                if names().any(|name| (*line).key.as_bytes().eq_ignore_ascii_case(name.as_bytes())) {
                    (*line).hash = 0;
                }
            }
            for (name, value) in set {
                match name.as_ref() {
                    "content-type" => {
                        (*response).content_type = pool_string((*self.0).pool, value.as_ref().as_bytes())?
                    }
                    name => push(&raw mut (*response).headers, name, value.as_ref())?,
                }
            }
        }
        Some(())
    }

    /// Keeps `proxy_store` and its like from saving the response as a file.
    pub fn forbid_store(self) {
        // SAFETY: A request has no upstream or a live one, which reads this flag after it has sent the headers.
        if let Some(upstream) = unsafe { (*self.0).upstream.as_mut() } {
            upstream.set_store(0);
        }
    }

    /// Answers the request, past any `error_page`. Our filter adds the headers. The result is for nginx to finalize.
    pub(super) fn send(self, status: u16, body: &[u8]) -> ngx_int_t {
        // SAFETY: A complex value that is otherwise zero is plain text, and the body lives as long as the request.
        unsafe {
            let Some(value) = pool_string((*self.0).pool, body) else { return super::ERROR };
            let mut body = ngx_http_complex_value_t { value, ..mem::zeroed() };
            // This overrides the 200. Given a redirect's own status, nginx would take the body for the URL.
            (*self.0).err_status = status.into();
            ngx_http_send_response(self.0, NGX_HTTP_OK as _, &mut ngx_str_t::empty(), &mut body)
        }
    }

    /// A timer that runs the request's phases again. Only the request's [`Guard`] may own it, so that it ends with the
    /// request.
    pub fn resume_after(self, delay: Duration) -> Timer {
        let request = self.0;
        // SAFETY: The timer has not been dropped, so the request is live. The connection's slot outlives the request.
        let timer = Timer::new(move || unsafe {
            let connection = (*request).connection;
            ngx_http_core_run_phases(request);
            ngx_http_run_posted_requests(connection);
        });
        timer.set(delay);
        timer
    }

    /// An internal redirect clears a module's context, so the guard is kept among the pool's cleanups.
    pub(super) fn guard(self) -> Option<&'r Guard> {
        // SAFETY: The cleanups form a list, and only `guard_or_new` adds one with this handler.
        unsafe {
            let mut cleanups = iter::successors((*(*self.0).pool).cleanup.as_ref(), |cleanup| cleanup.next.as_ref());
            let ours =
                cleanups.find(|cleanup| cleanup.handler.is_some_and(|handler| ptr::fn_addr_eq(handler, DROP_GUARD)));
            ours?.data.cast::<Guard>().as_ref()
        }
    }

    pub(super) fn guard_or_new(self) -> Option<&'r Guard> {
        const { assert!(align_of::<Guard>() <= NGX_ALIGNMENT) };
        self.guard().or_else(|| {
            let guard = Guard::new(self)?;
            // SAFETY: The cleanup comes with aligned room for the guard, which it drops when the pool is destroyed.
            unsafe {
                let cleanup = ngx_pool_cleanup_add((*self.0).pool, size_of::<Guard>()).as_mut()?;
                cleanup.data.cast::<Guard>().write(guard);
                cleanup.handler = Some(DROP_GUARD);
                cleanup.data.cast::<Guard>().as_ref()
            }
        })
    }
}

/// A function may have several addresses, but a static holds only one.
static DROP_GUARD: unsafe extern "C" fn(*mut c_void) = drop_guard;

unsafe extern "C" fn drop_guard(guard: *mut c_void) {
    // SAFETY: The pool runs each cleanup once, and nothing uses the request afterwards.
    without_panic((), || unsafe { guard.cast::<Guard>().drop_in_place() });
}

/// # Safety
///
/// The list must be all zeros or hold headers, and must not be replaced during the iteration.
unsafe fn entries(list: *mut ngx_list_t) -> impl Iterator<Item = *mut ngx_table_elt_t> {
    // SAFETY: Each part has `nelts` entries, and points to the next part or to nothing.
    unsafe {
        let parts = iter::successors(Some((*list).part), |part| part.next.as_ref().copied());
        parts.flat_map(|part| (0..part.nelts).map(move |index| part.elts.cast::<ngx_table_elt_t>().add(index)))
    }
}

/// # Safety
///
/// The list must hold headers, and its pool must be live.
unsafe fn push(list: *mut ngx_list_t, name: &str, value: &str) -> Option<()> {
    // SAFETY: The strings live in the list's own pool. Newer versions of nginx have a `next` field, which starts as
    // null.
    unsafe {
        let (key, value) = (pool_string((*list).pool, name.as_bytes())?, pool_string((*list).pool, value.as_bytes())?);
        let mut line: ngx_table_elt_t = mem::zeroed();
        (line.hash, line.key, line.lowcase_key, line.value) = (ngx_hash_key(key.data, key.len), key, key.data, value);
        NonNull::new(ngx_list_push(list))?.cast().write(line);
    }
    Some(())
}
