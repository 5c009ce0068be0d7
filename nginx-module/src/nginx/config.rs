//! The directive `sailcheck`, and what it leaves in nginx's configuration.

use std::ffi::{c_char, c_void};
use std::ptr;
use std::rc::Rc;

use ngx::core::{NGX_CONF_ERROR, NGX_CONF_OK};
use ngx::ffi::*;
use ngx::http::{
    HttpModule, HttpModuleLocationConf, HttpModuleMainConf, HttpModuleServerConf, NgxHttpCoreModule as CoreModule,
};
use ngx::{ngx_conf_log_error, ngx_string};
use sailcheck_core::MAX_BUNDLE_SIZE;

use super::realip::RealIp;
use super::{ERROR, MODULE, OK, SharedBytes, caches, hooks, without_panic};
use crate::serve::{Address, Serve};

pub struct Module;

#[derive(Default)]
pub struct MainConf {
    /// One for each address that a directive names.
    pub serves: Vec<Rc<Serve>>,
    pub realip: Option<RealIp>,
}

#[derive(Default)]
pub struct ServerConf {
    /// A location has its own `sailcheck` or `realip` settings, so no request can be judged before its location is
    /// known.
    pub depends_on_location: bool,
}

#[derive(Default)]
pub struct LocationConf {
    is_set: bool,
    /// `None` where sailcheck is off.
    pub serve: Option<Rc<Serve>>,
}

impl HttpModule for Module {
    fn module() -> &'static ngx_module_t {
        // SAFETY: nginx writes to it only before it calls any of our callbacks.
        unsafe { (&raw const MODULE).as_ref().unwrap_unchecked() }
    }
}

// SAFETY: `CALLBACKS` creates this type.
unsafe impl HttpModuleMainConf for Module {
    type MainConf = MainConf;
}

// SAFETY: `CALLBACKS` creates this type.
unsafe impl HttpModuleServerConf for Module {
    type ServerConf = ServerConf;
}

// SAFETY: `CALLBACKS` creates this type.
unsafe impl HttpModuleLocationConf for Module {
    type LocationConf = LocationConf;
}

pub static CALLBACKS: ngx_http_module_t = ngx_http_module_t {
    preconfiguration: Some(before_configuration),
    postconfiguration: Some(after_configuration),
    create_main_conf: Some(Module::create_main_conf),
    init_main_conf: None,
    create_srv_conf: Some(Module::create_srv_conf),
    merge_srv_conf: None,
    create_loc_conf: Some(Module::create_loc_conf),
    merge_loc_conf: Some(merge_location),
};

pub static mut COMMANDS: [ngx_command_t; 2] = [
    ngx_command_t {
        name: ngx_string!("sailcheck"),
        type_: (NGX_HTTP_MAIN_CONF | NGX_HTTP_SRV_CONF | NGX_HTTP_LOC_CONF | NGX_CONF_TAKE1) as _,
        set: Some(read_directive),
        conf: NGX_HTTP_LOC_CONF_OFFSET,
        offset: 0,
        post: ptr::null_mut(),
    },
    ngx_command_t::empty(),
];

unsafe extern "C" fn before_configuration(conf: *mut ngx_conf_t) -> ngx_int_t {
    // SAFETY: nginx is reading this configuration, and touches none of it during the call.
    let conf = unsafe { &mut *conf };
    without_panic(None, || {
        Module::main_conf_mut(conf)?.realip = RealIp::find(conf);
        hooks::add_variables(conf)
    })
    .map_or(ERROR, |()| OK)
}

unsafe extern "C" fn after_configuration(conf: *mut ngx_conf_t) -> ngx_int_t {
    // SAFETY: As above.
    let conf = unsafe { &mut *conf };
    without_panic(None, || {
        let main = Module::main_conf_mut(conf)?;
        if main.serves.is_empty() {
            return Some(());
        }
        let core = CoreModule::main_conf_mut(conf)?;
        main.realip.iter_mut().for_each(|realip| realip.find_handler(core));
        hooks::install(core)
    })
    .map_or(ERROR, |()| OK)
}

unsafe extern "C" fn read_directive(conf: *mut ngx_conf_t, _: *mut ngx_command_t, own: *mut c_void) -> *mut c_char {
    // SAFETY: As above. The command asks for a location's settings, and the arguments are strings.
    let (conf, own, arguments) =
        unsafe { (&mut *conf, &mut *own.cast::<LocationConf>(), (*(*conf).args).as_slice::<ngx_str_t>()) };
    if std::mem::replace(&mut own.is_set, true) {
        return c"is duplicate".as_ptr().cast_mut();
    }
    without_panic(NGX_CONF_ERROR, || {
        let argument = arguments.get(1).map(ToString::to_string).unwrap_or_default();
        if argument.eq_ignore_ascii_case("off") {
            return NGX_CONF_OK;
        }
        own.serve = serve_at(conf, &argument);
        if own.serve.is_some() { NGX_CONF_OK } else { NGX_CONF_ERROR }
    })
}

fn serve_at(conf: &mut ngx_conf_t, name: &str) -> Option<Rc<Serve>> {
    let serves = &mut Module::main_conf_mut(conf)?.serves;
    if let Some(serve) = serves.iter().find(|serve| serve.address.name == name) {
        return Some(serve.clone());
    }
    let Some(address) = Address::parse(name) else {
        let expected = "\"off\" or the host and port of `sailcheck serve`, such as 127.0.0.1:8080";
        ngx_conf_log_error!(NGX_LOG_EMERG, &raw mut *conf, "\"sailcheck\" takes {expected}, not \"{name}\"");
        return None;
    };
    if address.current().is_none() {
        ngx_conf_log_error!(NGX_LOG_WARN, &raw mut *conf, "host not found in \"{name}\"; sailcheck will keep trying");
    }
    serves.push(Serve::new(address, SharedBytes::new(conf, &format!("sailcheck {name}"), MAX_BUNDLE_SIZE)?));
    serves.last().cloned()
}

/// nginx calls this for each server, and then for each location and `if` in it.
unsafe extern "C" fn merge_location(conf: *mut ngx_conf_t, outer: *mut c_void, own: *mut c_void) -> *mut c_char {
    // SAFETY: As above. These are the settings of two different blocks.
    let (conf, outer, own) = unsafe { (&mut *conf, &*outer.cast::<LocationConf>(), &mut *own.cast::<LocationConf>()) };
    without_panic(None, || {
        if !own.is_set {
            own.serve = outer.serve.clone();
        }
        let main = Module::main_conf(conf)?;
        if main.serves.is_empty() {
            return Some(());
        }
        // SAFETY: While nginx merges, these point to the settings of all modules for the server and for this block.
        let (server, block) =
            unsafe { (&*CoreModule::server_conf(conf)?.ctx, &*conf.ctx.cast::<ngx_http_conf_ctx_t>()) };
        if server.loc_conf != block.loc_conf {
            let has_own_realip = main.realip.as_ref().is_some_and(|realip| realip.differs(server, block));
            let has_own_serve = own.serve.as_ref().map(Rc::as_ptr) != outer.serve.as_ref().map(Rc::as_ptr);
            Module::server_conf_mut(conf)?.depends_on_location |= has_own_realip || has_own_serve;
        }
        caches::bypass_for_grants(conf, block)
    })
    .map_or(NGX_CONF_ERROR, |()| NGX_CONF_OK)
}
