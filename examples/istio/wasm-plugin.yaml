# The filter on the ingress gateway. Apply this or traffic-extension.yaml, not both.
apiVersion: extensions.istio.io/v1alpha1
kind: WasmPlugin
metadata:
  name: sailcheck
  namespace: istio-system
spec:
  selector:
    matchLabels:
      istio: ingressgateway
  # Before authentication and authorization, so that their policies can use the verdict.
  phase: AUTHN
  url: oci://registry.example/sailcheck-filter:0.2.0
  # Without the module, requests pass with no verdict. The default would refuse them all.
  failStrategy: FAIL_OPEN
  pluginConfig:
    bundle:
      cluster: outbound|8080||sailcheck.sailcheck.svc.cluster.local
      authority: sailcheck.sailcheck.svc.cluster.local
      path: /bundle
      poll_seconds: 60
