# Traefik's routes. It fills in the template from its environment: see compose.yaml.
http:
  routers:
    site:
      entryPoints: [https]
      rule: Host(`{{ (urlParse (env "CLAIMBOARD_URL")).hostname }}`)
      middlewares: [whole-request]
      service: web
      tls: {{ if env "TLS_CERTIFICATE" }}{}{{ else }}{certResolver: acme}{{ end }}
  middlewares:
    # Buffering keeps slow clients from using the web server's threads. The limit is higher than
    # the portal's own, so that the portal can say which file is too large.
    whole-request:
      buffering:
        maxRequestBodyBytes: 262144000
  services:
    web:
      loadBalancer:
        servers:
          - url: {{ env "WEB_ADDRESS" }}
{{ if env "TLS_CERTIFICATE" }}
tls:
  certificates:
    - certFile: {{ env "TLS_CERTIFICATE" }}
      keyFile: {{ env "TLS_KEY" }}
{{ end }}
