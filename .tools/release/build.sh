#!/bin/sh
# Usage: build.sh GORELEASER MCPB
# Builds the release of this checkout into dist/. It publishes nothing.
set -eu
goreleaser=$1 mcpb=$2

commit_date() { TZ=UTC git log -1 --date="format-local:$1" --format=%cd; }

RELEASE_COMMIT=$(git rev-parse HEAD)
RELEASE_DATE=$(commit_date %Y-%m-%dT%H:%M:%SZ)
SOURCE_DATE_EPOCH=$(git log -1 --format=%ct)
tag=$(git describe --tags --abbrev=0 --match 'v[0-9]*' 2>/dev/null || true)
dirty=$(git status --porcelain | sed -n '1s/.*/.dirty/p')
RELEASE_VERSION=${tag#v}
if [ -z "$tag" ] || [ -n "$dirty" ] || [ "$(git rev-parse "$tag^{commit}")" != "$RELEASE_COMMIT" ]; then
	RELEASE_VERSION=${RELEASE_VERSION:-0.0.0}+git$(commit_date %Y%m%d%H%M%S).$(git rev-parse --short=12 HEAD)$dirty
fi
export RELEASE_VERSION RELEASE_COMMIT RELEASE_DATE SOURCE_DATE_EPOCH

mkdir -p .cache/completions
CGO_ENABLED=0 go build -trimpath -o .cache/completions/generator ./cmd/webpuppet-mcp
for shell in bash zsh fish powershell; do
	.cache/completions/generator completion $shell >.cache/completions/webpuppet-mcp.$shell
done
mv .cache/completions/webpuppet-mcp.powershell .cache/completions/webpuppet-mcp.ps1

# Outside snapshot mode GoReleaser wants a remote, so the version comes from above even on a tag.
"$goreleaser" release --snapshot --clean --timeout 90m

bundle=webpuppet-mcp_$RELEASE_VERSION.mcpb stage=dist/bundle
# Windows on Arm runs the amd64 build.
for target in linux_amd64 linux_arm64 darwin_amd64 darwin_arm64 windows_amd64; do
	mkdir -p $stage/server/$target
	cp dist/webpuppet-mcp_"$target"_*/webpuppet-mcp* $stage/server/$target/
done
cp LICENSE $stage/
cp .tools/release/launch.sh $stage/server/
sed "s/@VERSION@/$RELEASE_VERSION/" .tools/release/manifest.json >$stage/manifest.json
"$mcpb" pack $stage "dist/$bundle"
rm -r $stage

cd dist
if command -v sha256sum >/dev/null; then sha256sum "$bundle"; else shasum -a 256 "$bundle"; fi >>checksums.txt
echo "Release $RELEASE_VERSION is in dist/."
