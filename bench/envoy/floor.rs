//! The least that any wasm filter must do for this job: read `User-Agent` and set a header, with no lookup between.

mod entry {
    use proxy_wasm::traits::{Context, HttpContext};
    use proxy_wasm::types::Action;

    struct Floor;

    impl Context for Floor {}

    impl HttpContext for Floor {
        fn on_http_request_headers(&mut self, _: usize, _: bool) -> Action {
            self.get_http_request_header_bytes("user-agent");
            self.set_http_request_header("sailcheck-verdict", Some("no-claim"));
            Action::Continue
        }
    }

    proxy_wasm::main! {{
        proxy_wasm::set_http_context(|_, _| Box::new(Floor));
    }}
}
