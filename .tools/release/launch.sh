#!/bin/sh
# Starts the bundle's binary for this machine. A manifest can choose by system, but not by processor.
set -eu
case $(uname -s) in Darwin) system=darwin ;; *) system=linux ;; esac
case $(uname -m) in
x86_64 | amd64) processor=amd64 ;;
aarch64 | arm64) processor=arm64 ;;
*) echo "webpuppet-mcp: this bundle has no build for $(uname -m)" >&2 && exit 1 ;;
esac
binary=$(dirname "$0")/${system}_$processor/webpuppet-mcp
[ -x "$binary" ] || chmod +x "$binary" # not every client keeps modes when it unpacks
exec "$binary" "$@"
