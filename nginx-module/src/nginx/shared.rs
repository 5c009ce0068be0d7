//! Bytes that all workers share, and that survive a reload.

use std::ffi::c_void;
use std::slice;

use ngx::ffi::*;

use super::{ERROR, MODULE, OK, pool_string};

/// A shared memory zone that holds a length, and that many bytes after it. Pages that are never written cost nothing.
pub struct SharedBytes {
    zone: *mut ngx_shm_zone_t,
    capacity: usize,
}

impl SharedBytes {
    /// A reload keeps the contents as long as the name stays.
    pub fn new(conf: &mut ngx_conf_t, name: &str, capacity: usize) -> Option<Self> {
        // The allocator needs under 1% for its own records.
        let size = capacity + capacity / 16;
        // SAFETY: The name and the zone live in the configuration's pool, as does whatever holds this value.
        unsafe {
            let mut name = pool_string(conf.pool, name.as_bytes())?;
            let zone = ngx_shared_memory_add(conf, &mut name, size, (&raw mut MODULE).cast()).as_mut()?;
            zone.init = Some(allocate);
            zone.data = std::ptr::without_provenance_mut(capacity);
            Some(Self { zone, capacity })
        }
    }

    pub fn read(&self) -> Vec<u8> {
        self.locked(|length, bytes| bytes.get(..*length).unwrap_or_default().to_vec())
    }

    /// Does nothing if the bytes do not fit.
    pub fn write(&self, new: &[u8]) {
        self.locked(|length, bytes| {
            if let Some(room) = bytes.get_mut(..new.len()) {
                room.copy_from_slice(new);
                *length = new.len();
            }
        });
    }

    /// The lock is held for one copy. If a worker dies with it, the master releases it.
    fn locked<T>(&self, access: impl FnOnce(&mut usize, &mut [u8]) -> T) -> T {
        // SAFETY: Only workers come here, and `allocate` ran before they started. The lock keeps the others out.
        unsafe {
            let pool = (*self.zone).shm.addr.cast::<ngx_slab_pool_t>();
            let length = (*pool).data.cast::<usize>();
            ngx_shmtx_lock(&raw mut (*pool).mutex);
            let result = access(&mut *length, slice::from_raw_parts_mut(length.add(1).cast(), self.capacity));
            ngx_shmtx_unlock(&raw mut (*pool).mutex);
            result
        }
    }
}

unsafe extern "C" fn allocate(zone: *mut ngx_shm_zone_t, _: *mut c_void) -> ngx_int_t {
    // SAFETY: nginx has mapped the zone and put an allocator at its start, whose `data` is null in a new zone.
    unsafe {
        let pool = (*zone).shm.addr.cast::<ngx_slab_pool_t>();
        if (*pool).data.is_null() {
            let length = ngx_slab_alloc(pool, size_of::<usize>() + (*zone).data.addr()).cast::<usize>();
            if length.is_null() {
                return ERROR;
            }
            length.write(0);
            (*pool).data = length.cast();
        }
    }
    OK
}
