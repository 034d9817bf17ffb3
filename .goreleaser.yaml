# `make dist` builds all of this. It needs zig, as the C compiler for vanzik-scan.
version: 2
project_name: vanzik

before:
  hooks:
    - go run ./internal/cli/manuals .cache/manuals

snapshot:
  version_template: '{{ envOrDefault "VERSION" "0.2.0-dev" }}'

builds:
  - id: vanzik
    main: ./cmd/vanzik
    binary: vanzik
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: &flags [-trimpath]
    ldflags: &ldflags ["-s -w -X github.com/vanzik/vanzik/internal/base/version.Version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

  # cgo for macOS needs Apple's SDK, so there `make install` builds this program.
  - id: vanzik-scan
    main: ./cmd/vanzik-scan
    binary: vanzik-scan
    env:
      - CGO_ENABLED=1
      - >-
        CC=zig cc -target {{ if eq .Arch "amd64" }}x86_64{{ else }}aarch64{{ end }}-{{ .Os }}-{{ if eq .Os "linux" }}musl{{ else }}gnu{{ end }}
    goos: [linux, windows]
    goarch: [amd64, arm64]
    flags: *flags
    ldflags: *ldflags
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    allow_different_binary_count: true
    format_overrides:
      - {goos: windows, formats: [zip]}
    files:
      - LICENSE
      - README.md
      - {src: .cache/manuals/completions/*, dst: completions, strip_parent: true}
      - {src: .cache/manuals/man/*, dst: man, strip_parent: true}

nfpms:
  - formats: [deb, rpm]
    description: The firewall for AI coding agents
    license: Apache-2.0
    maintainer: The Vanzik project
    section: devel
    scripts:
      preremove: packaging/preremove.sh
    contents:
      - {src: LICENSE, dst: /usr/share/doc/vanzik/copyright}
      - {src: .cache/manuals/man/*, dst: /usr/share/man/man1/}
      - {src: .cache/manuals/completions/vanzik.bash, dst: /usr/share/bash-completion/completions/vanzik}
      - {src: .cache/manuals/completions/vanzik.fish, dst: /usr/share/fish/vendor_completions.d/vanzik.fish}
      - {src: .cache/manuals/completions/vanzik.zsh, dst: /usr/share/zsh/vendor-completions/_vanzik, packager: deb}
      - {src: .cache/manuals/completions/vanzik.zsh, dst: /usr/share/zsh/site-functions/_vanzik, packager: rpm}

checksum:
  name_template: checksums.txt

changelog:
  disable: true
