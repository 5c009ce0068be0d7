//! A filter on the same SDK that does nothing: what Envoy charges for having a wasm filter at all.

mod entry {
    use proxy_wasm::traits::{Context, HttpContext};

    struct Idle;

    impl Context for Idle {}
    impl HttpContext for Idle {}

    proxy_wasm::main! {{
        proxy_wasm::set_http_context(|_, _| Box::new(Idle));
    }}
}
