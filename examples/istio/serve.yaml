# `sailcheck serve`, which fetches the documents and lists and hands the bundle to the gateways.
apiVersion: v1
kind: Namespace
metadata:
  name: sailcheck
  labels:
    # A sidecar would make the connections, and the fetcher must dial the very address that it has checked.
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

    [catalogue]
    categories = ["all"]
---
# The held copies and the times of the last attempts. With them a restart loses no verdict and burdens no publisher.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: sailcheck-state
  namespace: sailcheck
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 1Gi
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: sailcheck
  namespace: sailcheck
spec:
  # One holder, with one state file. While it is away, running gateways keep their bundle.
  replicas: 1
  strategy:
    type: Recreate
  selector:
    matchLabels:
      app.kubernetes.io/name: sailcheck
  template:
    metadata:
      labels:
        app.kubernetes.io/name: sailcheck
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
          image: registry.example/sailcheck:0.1.0
          args:
            - serve
            - --config=/etc/sailcheck/sailcheck.toml
            - --state=/var/lib/sailcheck/state.db
            - --listen=0.0.0.0:8080
          ports:
            - name: http
              containerPort: 8080
          readinessProbe:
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
        - name: state
          persistentVolumeClaim:
            claimName: sailcheck-state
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
# In: the gateways alone. Out: DNS, and HTTPS to public addresses, as a second fence around the fetcher's own.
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
      ports:
        - port: 8080
  egress:
    - to:
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: kube-system
          podSelector:
            matchLabels:
              k8s-app: kube-dns
      ports:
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
      ports:
        - port: 443
