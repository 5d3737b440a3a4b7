#!/bin/sh
# Usage: check.sh MCPB
# Tries what is in dist/ as a user would, outside the checkout. It needs Linux with dpkg-deb.
set -eu
checkout=$PWD mcpb=$PWD/$1
module=$(go list -m) commit=$(git rev-parse --short=12 HEAD) processor=$(go env GOHOSTARCH)
version=$(node -p 'require("./dist/metadata.json").version')
release=$checkout/dist/webpuppet-mcp_$version
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
mkdir home

fail() { echo "release-check: $*" >&2 && exit 1; }
as_user() { env -i HOME="$scratch/home" PATH="$PATH" WEBPUPPET_BROWSER="${WEBPUPPET_TEST_BROWSER:-}" "$@"; }

# Takes a pattern, and then a command that must succeed and print it.
prints() {
	pattern=$1 && shift
	"$@" >output 2>&1 && grep -q -e "$pattern" output || { cat output >&2 && fail "$* failed, or did not print $pattern"; }
}

runs_demo() {
	prints "commit $commit, 20" as_user "$1" --version
	prints 'hash chain .* is intact' as_user "$1" demo --headless
}

echo "Checksums"
(cd "$checkout/dist" && sha256sum --check --quiet checksums.txt)
for file in "$release"*.tar.gz "$release"*.zip "$release"*.deb "$release.mcpb"; do
	grep -qF "  ${file##*/}" "$checkout/dist/checksums.txt" || fail "$file has no checksum"
done

echo "Archives"
for target in linux_amd64 linux_arm64 darwin_amd64 darwin_arm64 windows_amd64 windows_arm64; do
	mkdir $target
	case $target in
	windows*) unzip -q "${release}_$target.zip" -d $target && binary=$target/webpuppet-mcp.exe ;;
	*) tar -xzf "${release}_$target.tar.gz" -C $target && binary=$target/webpuppet-mcp ;;
	esac
	for setting in CGO_ENABLED=0 "GOOS=${target%_*}" "GOARCH=${target#*_}"; do
		prints "$setting" go version -m "$binary"
	done
	for file in LICENSE README.md docs/getting-started.md skills/webpuppet/SKILL.md completions/webpuppet-mcp.bash; do
		[ -s $target/$file ] || fail "the $target archive has no $file"
	done
done
unpacked=$scratch/linux_$processor/webpuppet-mcp
prints "version $version " as_user "$unpacked" --version
if ldd "$unpacked" >/dev/null 2>&1; then fail "the binary is not static"; fi
runs_demo "$unpacked"

echo "Debian packages"
for arch in amd64 arm64; do
	prints "^$arch\$" dpkg-deb --field "${release}_linux_$arch.deb" Architecture
	dpkg-deb --extract "${release}_linux_$arch.deb" deb_$arch
	cmp deb_$arch/usr/bin/webpuppet-mcp linux_$arch/webpuppet-mcp
	for file in bash-completion/completions/webpuppet-mcp zsh/vendor-completions/_webpuppet-mcp fish/vendor_completions.d/webpuppet-mcp.fish; do
		prints __complete cat deb_$arch/usr/share/$file
	done
done
prints "version $version " as_user "deb_$processor/usr/bin/webpuppet-mcp" --version

echo "Bundle"
prints '' "$mcpb" unpack "$release.mcpb" bundle
prints 'validation passes' "$mcpb" validate bundle/manifest.json
for target in linux_amd64 linux_arm64 darwin_amd64 darwin_arm64 windows_amd64; do
	cmp bundle/server/$target/webpuppet-mcp* $target/webpuppet-mcp*
done
chmod -x bundle/server/*/webpuppet-mcp*
prints webpuppet_snapshot as_user node "$checkout/.tools/release/start-bundle.mjs" "${mcpb%/.bin/*}" "$scratch/bundle"

echo "go install from a git URL"
git init -q --bare --initial-branch=main origin.git
git -C "$checkout" push -q "$scratch/origin.git" HEAD:refs/heads/main
GOBIN=$scratch/gobin GOPRIVATE=$module CGO_ENABLED=0 \
	GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0="url.file://$scratch/origin.git.insteadOf" GIT_CONFIG_VALUE_0="https://$module" \
	go install -trimpath "$module/cmd/webpuppet-mcp@$commit"
runs_demo gobin/webpuppet-mcp

echo "Release $version passes."
