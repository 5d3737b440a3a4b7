# One app under development. It may load from any public host, but no other page can be opened.
version: 1
extends: permissive
only_domains: ["http://localhost:3000"]
resources: any
