#!/bin/sh
# Packs build/bin into a .deb, a tarball and an AppImage. `make dist-linux` runs it, and gives VERSION.
set -eu
umask 022

ARCH=$(go env GOARCH)
export ARCH
dist=build/dist
app=$dist/LoopAgent.AppDir
name=loopagent-$VERSION-linux-$ARCH

# put MODE SOURCE TARGET copies a file into the AppDir.
put() { install -D -m "$1" "$2" "$app/$3"; }

# completion SHELL TARGET writes a shell's completion there.
completion() { build/bin/loopagent-cli completion "$1" | put 644 /dev/stdin "usr/share/$2"; }

rm -rf "$app"
put 755 build/bin/loopagent usr/bin/loopagent
put 755 build/bin/loopagent-cli usr/bin/loopagent-cli
put 644 build/linux/loopagent.desktop usr/share/applications/loopagent.desktop
put 644 build/appicon.png usr/share/icons/hicolor/256x256/apps/loopagent.png
put 644 LICENSE usr/share/doc/loopagent/copyright
completion bash bash-completion/completions/loopagent
completion zsh zsh/vendor-completions/_loopagent
completion fish fish/vendor_completions.d/loopagent.fish
put 755 build/linux/AppRun AppRun
put 644 build/linux/loopagent.desktop loopagent.desktop
put 644 build/appicon.png loopagent.png
ln -s loopagent.png "$app/.DirIcon"

nfpm package --config build/linux/nfpm.yaml --packager deb --target "$dist/$name.deb"
tar -C "$app" --owner=0 --group=0 --transform "s,^usr,$name," -czf "$dist/$name.tar.gz" usr

image=$dist/$name.AppImage
if [ -n "${APPIMAGE_RUNTIME:-}" ]; then
	[ -f "$APPIMAGE_RUNTIME" ] || { echo "APPIMAGE_RUNTIME names $APPIMAGE_RUNTIME, which is no file" >&2; exit 1; }
	mksquashfs "$app" "$image.squashfs" -root-owned -noappend -comp zstd -quiet -no-progress
	cat "$APPIMAGE_RUNTIME" "$image.squashfs" >"$image"
	rm "$image.squashfs"
	chmod 755 "$image"
elif command -v appimagetool >/dev/null 2>&1; then
	ARCH=$(uname -m) appimagetool "$app" "$image"
else
	echo "No AppImage was made. Set APPIMAGE_RUNTIME to a runtime from https://github.com/AppImage/type2-runtime," >&2
	echo "or put appimagetool on the PATH. Until then, $app/AppRun runs the same files." >&2
fi
ls -l "$dist/$name".*
