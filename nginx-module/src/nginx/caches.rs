//! Keeps granted requests out of nginx's caches, in both directions.
//!
//! It does in every location what `proxy_cache_bypass $sailcheck_grant; proxy_no_cache $sailcheck_grant;` would do,
//! beside the site's own conditions, and the same for FastCGI, uwsgi and SCGI.

use std::{mem, ptr};

use ngx::ffi::*;
use ngx::ngx_string;

use super::{OK, commands, modules};

/// The variable is repeated because nginx treats `0` as false, and a rule may be named `0`.
const CONDITION: ngx_str_t = ngx_string!("$sailcheck_grant$sailcheck_grant");

/// Those modules come before ours, so they have merged their settings for this block.
pub fn bypass_for_grants(conf: &mut ngx_conf_t, block: &ngx_http_conf_ctx_t) -> Option<()> {
    let mut fields = Vec::new();
    for module in modules(conf) {
        for command in commands(module).filter(|command| is_cache_condition(command.name.as_bytes())) {
            // SAFETY: These commands give the offset of a pointer to an array within their module's location settings.
            fields.push(unsafe { (*block.loc_conf.add(module.ctx_index)).byte_add(command.offset).cast() });
        }
    }
    let condition = compile_condition(conf)?;
    for field in fields {
        let field: *mut *mut ngx_array_t = field;
        // SAFETY: The array is absent or holds complex values. Other blocks may share it, so a new one replaces it.
        unsafe {
            let own = (*field).as_ref().map_or(&[][..], |array| array.as_slice::<ngx_http_complex_value_t>());
            let array = ngx_array_create(conf.pool, own.len() + 1, size_of_val(&condition)).as_mut()?;
            for &value in own.iter().chain([&condition]) {
                ptr::NonNull::new(ngx_array_push(array))?.cast().write(value);
            }
            *field = array;
        }
    }
    Some(())
}

fn is_cache_condition(directive: &[u8]) -> bool {
    let mut rests = ["proxy", "fastcgi", "uwsgi", "scgi"].iter().filter_map(|it| directive.strip_prefix(it.as_bytes()));
    matches!(rests.next(), Some(b"_cache_bypass" | b"_no_cache"))
}

fn compile_condition(conf: &mut ngx_conf_t) -> Option<ngx_http_complex_value_t> {
    let mut source = CONDITION;
    // SAFETY: Both structures start as zeros in C too. nginx only reads the text, and compiles it into its own pool.
    unsafe {
        let mut value = mem::zeroed();
        let mut compiler = ngx_http_compile_complex_value_t {
            cf: conf,
            value: &mut source,
            complex_value: &mut value,
            ..mem::zeroed()
        };
        (ngx_http_compile_complex_value(&mut compiler) == OK).then_some(value)
    }
}
