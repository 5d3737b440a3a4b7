#!/bin/sh
# Usage: need.sh browser|shell|xvfb|xdotool|dbus|ffprobe|node|cc ...
# Installs each from the system's package manager, unless it is already there.
set -eu

has() {
	for program; do
		command -v "$program" >/dev/null && return
	done
	return 1
}

has_browser() {
	has "${WEBPUPPET_TEST_BROWSER:-chromium}" "${WEBPUPPET_BROWSER:-chromium}" chromium chromium-browser \
		brave brave-browser google-chrome google-chrome-stable microsoft-edge microsoft-edge-stable && return
	for app in 'Brave Browser' 'Google Chrome' Chromium 'Microsoft Edge'; do
		[ -d "/Applications/$app.app" ] || [ -d "${HOME:-}/Applications/$app.app" ] && return
	done
	has flatpak && flatpak list --app --columns=application |
		grep -qxE 'com.brave.Browser|com.google.Chrome|org.chromium.Chromium|com.microsoft.Edge'
}

as_root() {
	if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# Takes a name for people, then the packages for apt, dnf, pacman, apk and Homebrew.
# shellcheck disable=SC2086 # an argument may name several packages
install() {
	echo "Installing $1 from the system's packages."
	if has apt-get; then
		as_root apt-get update -qq
		as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends $2
	elif has dnf; then
		as_root dnf install -y $3
	elif has pacman; then
		as_root pacman -S --needed --noconfirm $4
	elif has apk; then
		as_root apk add $5
	elif has brew && [ -n "$6" ]; then
		brew install $6
	else
		echo "No known package manager offers it here. Install $1 and run this again." >&2
		exit 1
	fi
}

# Debian keeps Chromium's sandbox in a package of its own; Ubuntu's package installs a snap.
apt_chromium='chromium chromium-sandbox fonts-liberation'
if grep -qsx ID=ubuntu /etc/os-release; then apt_chromium=chromium-browser; fi

for need; do
	case $need in
	browser) has_browser || install Chromium "$apt_chromium" chromium chromium chromium '--cask chromium' ;;
	# Only Debian has a package of it. Elsewhere the tests take the whole browser, and longer.
	shell) ! grep -qsx ID=debian /etc/os-release || has chromium-headless-shell || install "Chromium's headless shell" chromium-headless-shell '' '' '' '' ;;
	xvfb) [ "$(uname)" != Linux ] || has Xvfb || install Xvfb xvfb xorg-x11-server-Xvfb xorg-server-xvfb xvfb '' ;;
	xdotool) [ "$(uname)" != Linux ] || has xdotool || install xdotool xdotool xdotool xdotool xdotool '' ;;
	dbus) [ "$(uname)" != Linux ] || has dbus-daemon || install D-Bus dbus dbus-daemon dbus dbus '' ;;
	ffprobe) has ffprobe || install ffprobe ffmpeg ffmpeg-free ffmpeg ffmpeg ffmpeg ;;
	node) has npm || install Node.js 'nodejs npm' 'nodejs npm' 'nodejs npm' 'nodejs npm' node ;;
	cc) has cc gcc clang || install 'a C compiler, for the race detector' 'gcc libc6-dev' gcc gcc build-base '' ;;
	*) echo "need.sh: unknown need $need" >&2 && exit 2 ;;
	esac
done
