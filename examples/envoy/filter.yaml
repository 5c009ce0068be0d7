# The sailcheck filter. edge.yaml and behind-load-balancer.yaml both load it from this file.
#
# Do not write the filter directly into a listener: Envoy would not start if the module failed to load.
# Envoy reads this file again when you move a new file over it, so an upgrade needs no restart.
resources:
  - "@type": type.googleapis.com/envoy.config.core.v3.TypedExtensionConfig
    name: sailcheck
    typed_config:
      "@type": type.googleapis.com/envoy.extensions.filters.http.wasm.v3.Wasm
      config:
        name: sailcheck
        failure_policy: FAIL_OPEN
        vm_config:
          runtime: envoy.wasm.runtime.v8
          code: { local: { filename: ./sailcheck-filter.wasm } }
        configuration:
          "@type": type.googleapis.com/google.protobuf.StringValue
          value: |
            {"bundle": {"cluster": "sailcheck", "poll_seconds": 60}}
