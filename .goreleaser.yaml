# Run by `make release`, through .tools/release/build.sh, which sets the RELEASE_* variables.
version: 2
project_name: webpuppet-mcp

snapshot:
  version_template: "{{ .Env.RELEASE_VERSION }}"

builds:
  - main: ./cmd/webpuppet-mcp
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags:
      - -s -w
      - -X main.releaseVersion={{ .Version }}
      - -X main.releaseCommit={{ .Env.RELEASE_COMMIT }}
      - -X main.releaseDate={{ .Env.RELEASE_DATE }}
    mod_timestamp: "{{ .Env.SOURCE_DATE_EPOCH }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - LICENSE
      - README.md
      - docs
      - src: internal/install/skill/webpuppet/SKILL.md
        dst: skills/webpuppet
        strip_parent: true
      - src: .cache/completions/webpuppet-mcp.*
        dst: completions
        strip_parent: true

nfpms:
  - formats: [deb]
    section: web
    maintainer: The webpuppet-mcp maintainers <webpuppet@example.invalid>
    license: MIT
    description: |-
      MCP server that drives your signed-in browser under a policy
      It lets an agent use the AI chat sites and web apps that you are signed in
      to. Every call passes your policy and is audited.
    recommends:
      - chromium | chromium-browser | brave-browser | google-chrome-stable | microsoft-edge-stable
    contents:
      - src: .cache/completions/webpuppet-mcp.bash
        dst: /usr/share/bash-completion/completions/webpuppet-mcp
      - src: .cache/completions/webpuppet-mcp.zsh
        dst: /usr/share/zsh/vendor-completions/_webpuppet-mcp
      - src: .cache/completions/webpuppet-mcp.fish
        dst: /usr/share/fish/vendor_completions.d/webpuppet-mcp.fish
      - src: internal/install/skill/webpuppet/SKILL.md
        dst: /usr/share/webpuppet-mcp/skills/webpuppet/SKILL.md
      - src: LICENSE
        dst: /usr/share/doc/webpuppet-mcp/copyright
      - src: README.md
        dst: /usr/share/doc/webpuppet-mcp/README.md
      - src: docs
        dst: /usr/share/doc/webpuppet-mcp/docs
        type: tree

checksum:
  name_template: checksums.txt

changelog:
  disable: true

release:
  disable: true
