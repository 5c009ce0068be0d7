//! A timer on nginx's event loop.

use std::mem;
use std::rc::Rc;
use std::time::Duration;

use ngx::ffi::*;

use super::without_panic;

/// Dropping the timer cancels it. That is safe even from within its own callback.
pub struct Timer(*mut Inner);

struct Inner {
    event: ngx_event_t,
    callback: Rc<dyn Fn()>,
}

impl Timer {
    /// A worker that is shutting down waits for this timer.
    pub fn new(callback: impl Fn() + 'static) -> Self {
        // SAFETY: An event starts as zeros in C too.
        let event = ngx_event_t { handler: Some(on_event), ..unsafe { mem::zeroed() } };
        let inner = Box::into_raw(Box::new(Inner { event, callback: Rc::new(callback) }));
        // SAFETY: We own the allocation until `drop`. nginx's debug log reads `data` as the start of a connection,
        // which this is large enough for.
        unsafe { (*inner).event.data = inner.cast() };
        Self(inner)
    }

    /// A worker that is shutting down does not wait for this timer.
    pub fn background(callback: impl Fn() + 'static) -> Self {
        let timer = Self::new(callback);
        // SAFETY: The event is ours.
        unsafe { (*timer.0).event.set_cancelable(1) };
        timer
    }

    pub fn set(&self, delay: Duration) {
        // SAFETY: The event never moves, and `drop` takes it out of nginx's tree.
        unsafe { ngx_add_timer(self.event(), delay.as_millis() as _) };
    }

    /// Runs the callback in this turn of the event loop, once the current handler has returned.
    pub fn fire_now(&self) {
        // SAFETY: The event never moves, and `drop` takes it out of nginx's queue.
        unsafe { ngx_post_event(self.event(), &raw mut ngx_posted_events) };
    }

    pub fn is_pending(&self) -> bool {
        // SAFETY: The event is ours.
        unsafe { (*self.0).event.timer_set() != 0 || (*self.0).event.posted() != 0 }
    }

    pub fn cancel(&self) {
        // SAFETY: The event is ours.
        unsafe { cancel(&raw mut (*self.0).event) };
    }

    /// The log is set only now, since the master creates some timers before the cycle that they run in.
    fn event(&self) -> *mut ngx_event_t {
        // SAFETY: The event is ours.
        unsafe {
            (*self.0).event.log = ngx::log::ngx_cycle_log().as_ptr();
            &raw mut (*self.0).event
        }
    }
}

impl Drop for Timer {
    fn drop(&mut self) {
        self.cancel();
        // SAFETY: It came from a box, and nginx no longer points to it.
        drop(unsafe { Box::from_raw(self.0) });
    }
}

/// # Safety
///
/// The event must be live.
unsafe fn cancel(event: *mut ngx_event_t) {
    // SAFETY: The flags say which of nginx's structures hold the event.
    unsafe {
        if (*event).timer_set() != 0 {
            ngx_del_timer(event);
        }
        if (*event).posted() != 0 {
            ngx_delete_posted_event(event);
        }
    }
}

unsafe extern "C" fn on_event(event: *mut ngx_event_t) {
    // SAFETY: Only a live timer's event gets here. The callback is cloned because it may drop the timer.
    let callback = unsafe {
        cancel(event);
        (*(*event).data.cast::<Inner>()).callback.clone()
    };
    without_panic((), || callback());
}
