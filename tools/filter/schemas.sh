#!/usr/bin/env bash
# Writes JSON Schemas of the resources in examples/istio, for the test that checks them: schemas.sh FILE
#
# Istio publishes its CRDs in no package that we can install. PyPI's cloudcoil models are generated from them and from
# Kubernetes' OpenAPI document, and need Python 3.14.
set -euo pipefail

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

if command -v python3.14 >/dev/null; then
  python3.14 -m venv "$work/python"
elif command -v micromamba >/dev/null; then
  micromamba create --quiet --yes --prefix "$work/python" --channel conda-forge python=3.14 pip
else
  echo "Without Python 3.14 or micromamba, the check of the Istio manifests will be skipped." >&2
  exit 0
fi

"$work/python/bin/python" -m pip install --quiet --no-compile --disable-pip-version-check --root-user-action=ignore \
  cloudcoil==0.7.1 cloudcoil.models.istio==1.31.0.1 cloudcoil.models.kubernetes==1.37.0.1

"$work/python/bin/python" - >"$work/schemas.json" <<'PYTHON'
import json
from cloudcoil.models.istio.extensions.v1alpha1 import TrafficExtension, WasmPlugin
from cloudcoil.models.istio.networking.v1alpha3 import EnvoyFilter
from cloudcoil.models.kubernetes.apps.v1 import Deployment, StatefulSet
from cloudcoil.models.kubernetes.core.v1 import ConfigMap, Namespace, Service
from cloudcoil.models.kubernetes.networking.v1 import NetworkPolicy

istio = [EnvoyFilter, TrafficExtension, WasmPlugin]
kubernetes = [ConfigMap, Deployment, Namespace, NetworkPolicy, Service, StatefulSet]
print(json.dumps({model.__name__: model.model_json_schema() for model in istio + kubernetes}))
PYTHON

install -D -m 644 "$work/schemas.json" "$1"
