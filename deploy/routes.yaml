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
    # A slow client then holds none of the web server's threads. The limit is above the portal's
    # own, which names the file that is too large.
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
