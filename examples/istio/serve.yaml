# `sailcheck serve`, which downloads the crawlers' lists for the gateways, makes their reverse DNS lookups and counts
# their rate limits.
apiVersion: v1
kind: Namespace
metadata:
  name: sailcheck
  labels:
    # No sidecar: serve checks that an IP address is public, and must then connect to exactly that address.
    istio-injection: disabled
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: sailcheck
  namespace: sailcheck
data:
  sailcheck.toml: |
    [policy]
    mode = "observe"
    authorities = ["example.com"]

    [catalogue]
    categories = ["all"]
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: sailcheck
  namespace: sailcheck
spec:
  # The replicas share only the counters of rate limits, in the Valkey of valkey.yaml.
  replicas: 2
  serviceName: sailcheck
  podManagementPolicy: Parallel
  # For the state file. With it, a restarted replica keeps its lists and need not download them again.
  volumeClaimTemplates:
    - metadata:
        name: state
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests:
            storage: 1Gi
  selector:
    matchLabels:
      app.kubernetes.io/name: sailcheck
  template:
    metadata:
      labels:
        app.kubernetes.io/name: sailcheck
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8080"
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: sailcheck
          # Built from the Dockerfile beside this file.
          image: registry.example/sailcheck:0.2.0
          args:
            - serve
            - --config=/etc/sailcheck/sailcheck.toml
            - --state=/var/lib/sailcheck/state.db
            - --listen=0.0.0.0:8080
            - --redis=redis://valkey.sailcheck.svc.cluster.local:6379
          ports:
            - name: http
              containerPort: 8080
          # A replica that has lost its state file gets no traffic until its first round of downloads has ended.
          readinessProbe:
            httpGet:
              path: /readyz
              port: http
          livenessProbe:
            httpGet:
              path: /healthz
              port: http
          resources:
            requests:
              cpu: 10m
              memory: 64Mi
            limits:
              memory: 512Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: config
              mountPath: /etc/sailcheck
              readOnly: true
            - name: state
              mountPath: /var/lib/sailcheck
      volumes:
        - name: config
          configMap:
            name: sailcheck
---
apiVersion: v1
kind: Service
metadata:
  name: sailcheck
  namespace: sailcheck
spec:
  selector:
    app.kubernetes.io/name: sailcheck
  ports:
    - name: http
      port: 8080
      targetPort: http
---
# In: the gateways and Prometheus.
# Out: Valkey, DNS, and HTTPS to public addresses, as a second line of defence after serve's own check.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: sailcheck
  namespace: sailcheck
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: sailcheck
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: istio-system
          podSelector:
            matchLabels:
              istio: ingressgateway
        - namespaceSelector: {}
          podSelector:
            matchLabels:
              app.kubernetes.io/name: prometheus
      ports:
        - port: 8080
  egress:
    - to:
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: valkey
      ports:
        - port: 6379
    # DNS may go to any address, because no pod selector can match a node-local DNS cache, as on GKE.
    - ports:
        - port: 53
          protocol: UDP
        - port: 53
          protocol: TCP
    - to:
        - ipBlock:
            cidr: 0.0.0.0/0
            except: [10.0.0.0/8, 100.64.0.0/10, 169.254.0.0/16, 172.16.0.0/12, 192.168.0.0/16]
        - ipBlock:
            cidr: 2000::/3
        # The same IPv4 addresses in their NAT64 form, for a cluster that has only IPv6.
        - ipBlock:
            cidr: 64:ff9b::/96
            except:
              - 64:ff9b::a00:0/104
              - 64:ff9b::6440:0/106
              - 64:ff9b::a9fe:0/112
              - 64:ff9b::ac10:0/108
              - 64:ff9b::c0a8:0/112
      ports:
        - port: 443
