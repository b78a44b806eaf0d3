# Two replicas, each with an address of its own: a daemon must be able to dial every one, so they
# can't share a load balancer. docs/self-hosting.md has the secrets and DNS records to make.
# Each node should load the kernel module tcp_bbr, which a pod can't.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: transom-relay
spec:
  serviceName: transom-relay
  replicas: 2
  podManagementPolicy: Parallel
  # Time for daemons to dial a restarted replica, before the next one goes.
  minReadySeconds: 15
  selector:
    matchLabels: { app.kubernetes.io/name: transom-relay }
  template:
    metadata:
      labels: { app.kubernetes.io/name: transom-relay }
    spec:
      automountServiceAccountToken: false
      # These would define TRANSOM_RELAY_* variables of their own.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 65532
        seccompProfile: { type: RuntimeDefault }
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app.kubernetes.io/name: transom-relay }
      containers:
        - name: relay
          image: registry.example.com/transom-relay:0.1.0
          args:
            - serve
            - --url=https://relay.example.com
            - --secret-file=/run/secret/secret
            - --cert=/run/tls/tls.crt
            - --key=/run/tls/tls.key
            - --preview-port=8443
            - --preview-listen=0.0.0.0:8444
            - --metrics-listen=0.0.0.0:9464
            - --log-format=json
            # If phones get the app from a static host:
            # - --no-app
          ports:
            - { name: https, containerPort: 8443, protocol: TCP }
            - { name: quic, containerPort: 8443, protocol: UDP }
            - { name: preview, containerPort: 8444, protocol: TCP }
            - { name: metrics, containerPort: 9464, protocol: TCP }
          readinessProbe:
            httpGet: { scheme: HTTPS, port: https, path: /healthz }
          resources:
            requests: { cpu: 100m, memory: 64Mi }
            limits: { memory: 1536Mi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: secret, mountPath: /run/secret, readOnly: true }
            - { name: tls, mountPath: /run/tls, readOnly: true }
      volumes:
        - { name: secret, secret: { secretName: transom-relay, defaultMode: 288 } } # 0440
        - { name: tls, secret: { secretName: transom-relay-tls, defaultMode: 288 } }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: transom-relay
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/name: transom-relay }
---
apiVersion: v1
kind: Service
metadata:
  name: transom-relay
spec:
  clusterIP: None
  selector: { app.kubernetes.io/name: transom-relay }
  ports:
    - { name: metrics, port: 9464 }
---
apiVersion: v1
kind: Service
metadata:
  name: transom-relay-0
spec:
  type: LoadBalancer
  # Keeps clients' addresses, by which the limits count.
  externalTrafficPolicy: Local
  selector: { statefulset.kubernetes.io/pod-name: transom-relay-0 }
  ports:
    - { name: https, port: 443, targetPort: https, protocol: TCP }
    - { name: quic, port: 443, targetPort: quic, protocol: UDP }
    - { name: preview, port: 8443, targetPort: preview, protocol: TCP }
---
apiVersion: v1
kind: Service
metadata:
  name: transom-relay-1
spec:
  type: LoadBalancer
  # Keeps clients' addresses, by which the limits count.
  externalTrafficPolicy: Local
  selector: { statefulset.kubernetes.io/pod-name: transom-relay-1 }
  ports:
    - { name: https, port: 443, targetPort: https, protocol: TCP }
    - { name: quic, port: 443, targetPort: quic, protocol: UDP }
    - { name: preview, port: 8443, targetPort: preview, protocol: TCP }
