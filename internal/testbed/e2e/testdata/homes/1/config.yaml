version: 1
policy: policy.yaml
rego: [rules.rego]
screening: screening.yaml
allow_domain: [docs.example.org]
allow_dir: [flows]
tools: [page, flow, site, electron]
provider: [local=http://127.0.0.1:9/]
min_interval: 0s
save_tasks: true
profile: work
viewport: 1024x768
stealth: "off"
idle_timeout: 10m
handoff_timeout: 5m
max_sessions: 4
retention: 0 # or the stored runs would go as they age
