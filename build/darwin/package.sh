#!/bin/sh
# Builds a universal DMG. `make dist-mac` runs it, and gives VERSION and STAMP.
# MAC_SIGN_IDENTITY signs it; with APPLE_ID, APPLE_TEAM_ID and APPLE_APP_PASSWORD too, it is notarised.
# It has no App Sandbox entitlement, because it must run the person's own tools in any folder.
set -eu
[ "$(uname -s)" = Darwin ] || { echo "The macOS package can only be built on macOS." >&2; exit 1; }

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
app="$stage/volume/Loop Agent.app"
dmg=build/dist/loopagent-$VERSION-macos-universal.dmg
mkdir -p "$app/Contents/MacOS" "$app/Contents/Resources" "$stage/icon.iconset" build/dist
export CGO_ENABLED=1 MACOSX_DEPLOYMENT_TARGET=13.0

for arch in amd64 arm64; do
	GOARCH=$arch go build -tags desktop,production -ldflags "$STAMP" -o "$stage/loopagent.$arch" .
	GOARCH=$arch go build -ldflags "$STAMP" -o "$stage/loopagent-cli.$arch" ./backend/front/cli/loopagent-cli
done
for program in loopagent loopagent-cli; do
	lipo -create -output "$app/Contents/MacOS/$program" "$stage/$program.amd64" "$stage/$program.arm64"
done
for size in 16 32 128 256; do
	sips -z $size $size build/appicon.png --out "$stage/icon.iconset/icon_${size}x$size.png" >/dev/null
done
iconutil -c icns -o "$app/Contents/Resources/icon.icns" "$stage/icon.iconset"
sed "s/@VERSION@/${VERSION%%[-+]*}/" build/darwin/Info.plist >"$app/Contents/Info.plist"
cp LICENSE "$app/Contents/Resources/"

identity=${MAC_SIGN_IDENTITY:--}
timestamp=--timestamp
if [ "$identity" = - ]; then
	echo "MAC_SIGN_IDENTITY is not set, so the signature is ad hoc and Gatekeeper will warn." >&2
	timestamp=--timestamp=none
fi
for target in "$app/Contents/MacOS/loopagent-cli" "$app"; do
	codesign --force --options runtime "$timestamp" --entitlements build/darwin/entitlements.plist --sign "$identity" "$target"
done

ln -s /Applications "$stage/volume/Applications"
hdiutil create -quiet -ov -format UDZO -volname "Loop Agent" -srcfolder "$stage/volume" "$dmg"
if [ "$identity" != - ]; then
	codesign --timestamp --sign "$identity" "$dmg"
	if [ -n "${APPLE_ID:-}" ]; then
		xcrun notarytool submit "$dmg" --wait --apple-id "$APPLE_ID" --team-id "$APPLE_TEAM_ID" --password "$APPLE_APP_PASSWORD"
		xcrun stapler staple "$dmg"
	fi
fi
ls -l "$dmg"
