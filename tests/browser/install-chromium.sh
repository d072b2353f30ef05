#!/bin/sh
# Installs the system's Chromium, unless the browser tests can already find one.
set -eu
for browser in "${CHROMIUM:-chromium}" chromium-browser google-chrome /Applications/Chromium.app/Contents/MacOS/Chromium; do
    command -v "$browser" >/dev/null && exit 0
done
sudo=$([ "$(id -u)" = 0 ] || echo sudo)
if command -v apt-get >/dev/null; then
    $sudo apt-get update -qq
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq chromium
elif command -v dnf >/dev/null; then
    $sudo dnf install -y chromium
elif command -v brew >/dev/null; then
    brew install --cask chromium
else
    echo "Install Chromium, or set CHROMIUM to its path." >&2
    exit 1
fi
