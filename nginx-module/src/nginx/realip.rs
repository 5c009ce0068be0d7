//! The client's address as `realip` gives it.
//!
//! nginx applies a server's `realip` settings before our phases, but a location's only after them. So we run its
//! handler early, read the address, and undo the change.

use std::ffi::CStr;
use std::{ptr, slice};

use ngx::ffi::*;

use super::{commands, modules};

pub struct RealIp {
    ctx_index: usize,
    settings_size: usize,
    handler: ngx_http_handler_pt,
}

impl RealIp {
    /// `None` if nginx was built without it.
    pub fn find(conf: &ngx_conf_t) -> Option<Self> {
        // SAFETY: nginx names every module with a C string.
        let module =
            modules(conf).find(|module| unsafe { CStr::from_ptr(module.name) } == c"ngx_http_realip_module")?;
        // The type of its settings is private, but this flag is their last field.
        let last = commands(module).find(|command| command.name.as_bytes() == b"real_ip_recursive")?;
        Some(Self { ctx_index: module.ctx_index, settings_size: last.offset + size_of::<ngx_flag_t>(), handler: None })
    }

    /// The `realip` handler is private too. It is first in this phase: nginx's own modules register first, and no other
    /// of them uses the phase.
    pub fn find_handler(&mut self, core: &ngx_http_core_main_conf_t) {
        let phase = &core.phases[ngx_http_phases_NGX_HTTP_POST_READ_PHASE as usize];
        // SAFETY: A phase's array holds handlers.
        self.handler = unsafe { phase.handlers.as_slice::<ngx_http_handler_pt>() }.first().copied().flatten();
    }

    /// Whether a location has settings of its own. Inherited ones are the same byte for byte.
    pub fn differs(&self, server: &ngx_http_conf_ctx_t, location: &ngx_http_conf_ctx_t) -> bool {
        // SAFETY: Every block has these settings, which nginx zeroed before it filled them in.
        let settings = |block: &ngx_http_conf_ctx_t| unsafe {
            slice::from_raw_parts((*block.loc_conf.add(self.ctx_index)).cast::<u8>(), self.settings_size)
        };
        settings(server) != settings(location)
    }

    /// The text lies in the connection's pool.
    ///
    /// # Safety
    ///
    /// The request must be live.
    pub unsafe fn address(&self, request: *mut ngx_http_request_t) -> ngx_str_t {
        // SAFETY: The handler does nothing if it has run before. Where it changes the address, it sets its context and
        // adds one cleanup, which puts the old address back. We run that cleanup now, in place of the pool.
        unsafe {
            let pool = (*request).pool;
            let last_cleanup = (*pool).cleanup;
            if let Some(handler) = self.handler {
                handler(request);
            }
            let address = (*(*request).connection).addr_text;
            if (*pool).cleanup != last_cleanup
                && let Some(undo) = (*(*pool).cleanup).handler.take()
            {
                undo((*(*pool).cleanup).data);
                *(*request).ctx.add(self.ctx_index) = ptr::null_mut();
            }
            address
        }
    }
}
