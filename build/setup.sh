#!/bin/sh
# Installs what a goal needs and this machine lacks. The goals are build, test, and linux and windows for their packages.
# It says what it will install, and does nothing if nothing is missing. Go and Node are the person's to provide.
set -eu

goal=${1:-build}
root=$(cd "$(dirname "$0")/.." && pwd)
linter_version=v2.12.2
gopls_version=v0.20.0
nfpm_version=v2.48.0

has() { command -v "$1" >/dev/null 2>&1; }
fail() { echo "setup: $*" >&2; exit 1; }

has go || fail "Go 1.26 or later is needed: https://go.dev/dl/"
has node && has npm || fail "Node 20.19 or later is needed, with npm: https://nodejs.org/"
node -e 'const [a, b] = process.versions.node.split(".").map(Number); process.exit(a > 20 || (a === 20 && b >= 19) ? 0 : 1)' ||
	fail "Node $(node -v) is too old; 20.19 or later is needed"

manager=
if [ "$(uname -s)" = Darwin ]; then
	xcode-select -p >/dev/null 2>&1 || fail "the command line tools are needed: run xcode-select --install"
	manager=brew
else
	for candidate in apt-get dnf pacman; do
		if has $candidate; then manager=$candidate; break; fi
	done
fi

# need APT DNF PACMAN BREW notes the package that this system's manager knows; - is none.
missing=
need() {
	case $manager in
	dnf) name=$2 ;;
	pacman) name=$3 ;;
	brew) name=$4 ;;
	*) name=$1 ;;
	esac
	[ "$name" = - ] || missing="$missing $name"
}

has cc || need build-essential gcc base-devel -
has c++ || need g++ gcc-c++ gcc -
has pkg-config || need pkg-config pkgconf-pkg-config pkgconf -
pkg-config --exists gtk+-3.0 2>/dev/null || need libgtk-3-dev gtk3-devel gtk3 -
pkg-config --exists webkit2gtk-4.1 2>/dev/null || need libwebkit2gtk-4.1-dev webkit2gtk4.1-devel webkit2gtk-4.1 -

if [ "$goal" = test ]; then
	has git || need git git git git
	has python3 || need python3 python3 python python
	python3 -c "import ensurepip" 2>/dev/null || need python3-venv - - -
	has vim || need vim vim-enhanced vim -
	has top || need procps procps-ng procps-ng -
	has rg || need ripgrep ripgrep ripgrep ripgrep
	has Xvfb || need xvfb xorg-x11-server-Xvfb xorg-server-xvfb -
	has xdotool || need xdotool xdotool xdotool -
	has openbox || need openbox openbox openbox -
	has dbus-daemon || need dbus dbus-daemon dbus -
	has dunst || need dunst dunst dunst -
	[ -n "${CHROMIUM:-}" ] || has chromium || has chromium-browser || has google-chrome ||
		[ -d "/Applications/Google Chrome.app" ] || need chromium chromium chromium google-chrome
fi

if [ "$goal" = linux ] && [ -n "${APPIMAGE_RUNTIME:-}" ]; then
	has mksquashfs || need squashfs-tools squashfs-tools squashfs-tools squashfs
fi

if [ "$goal" = windows ]; then
	has x86_64-w64-mingw32-g++ || need g++-mingw-w64-x86-64 "mingw64-gcc-c++ mingw64-winpthreads-static" mingw-w64-gcc mingw-w64
	has makensis || need nsis mingw32-nsis - makensis
fi

# install_packages NAME... returns the manager's status.
install_packages() {
	echo "setup: installing with $manager: $*"
	as_root=
	if [ "$manager" != brew ] && [ "$(id -u)" != 0 ]; then
		has sudo || { echo "setup: that needs root, and there is no sudo" >&2; return 1; }
		as_root=sudo
	fi
	case $manager in
	apt-get)
		$as_root apt-get update -qq &&
			$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
		;;
	dnf) $as_root dnf install -y "$@" ;;
	pacman) $as_root pacman -S --needed --noconfirm "$@" ;;
	brew) brew install "$@" ;;
	esac
}

if [ -n "$missing" ]; then
	[ -n "$manager" ] && has "$manager" || fail "no apt, dnf, pacman or Homebrew here. Install the likes of these yourself:$missing"
	# shellcheck disable=SC2086 # $missing is a list of words
	install_packages $missing || fail "install these yourself, then try again:$missing"
fi

# A linter fits if it reads our settings and was built with a Go that knows our language version.
linter_fits() {
	linter=$(PATH="$root/build/tools:$PATH" command -v golangci-lint) &&
		"$linter" version 2>&1 | grep -Eq 'built with go1\.(2[6-9]|[3-9][0-9])' &&
		"$linter" help formatters >/dev/null 2>&1
}

# from_conda NAME VERSION
from_conda() {
	conda=$(command -v micromamba || command -v mamba || command -v conda) || return 1
	echo "setup: installing $1 $2 from conda-forge into build/tools"
	rm -rf "$root/build/tools/conda-$1"
	"$conda" create --yes --quiet --prefix "$root/build/tools/conda-$1" --no-deps --override-channels --channel conda-forge \
		"$1=${2#v}" >/dev/null &&
		ln -sf "conda-$1/bin/$1" "$root/build/tools/$1"
}

# from_source PACKAGE@VERSION
from_source() {
	echo "setup: building $1 into build/tools"
	toolchain=$(cd "$root" && go env GOVERSION)
	GOTOOLCHAIN=$toolchain GOBIN="$root/build/tools" go install "$1"
}

linter_from_conda() { from_conda golangci-lint $linter_version; }

linter_from_system() {
	case $manager in
	brew | dnf | pacman) has "$manager" && install_packages golangci-lint ;;
	*) return 1 ;;
	esac
}

linter_from_source() { from_source "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$linter_version"; }

# Building the linter takes minutes, so it is the last resort. conda-forge is first: it has our version, and needs no root.
if [ "$goal" = test ] && ! linter_fits; then
	for origin in conda system source; do
		rm -f "$root/build/tools/golangci-lint" # one that does not fit would hide the next
		if "linter_from_$origin" && linter_fits; then break; fi
	done
	linter_fits || fail "golangci-lint $linter_version is needed: https://golangci-lint.run/"
fi

if [ "$goal" = test ] && ! PATH="$root/build/tools:$PATH" has gopls; then
	from_conda gopls $gopls_version || from_source "golang.org/x/tools/gopls@$gopls_version"
fi

if [ "$goal" = linux ] && ! PATH="$root/build/tools:$PATH" has nfpm; then
	from_source "github.com/goreleaser/nfpm/v2/cmd/nfpm@$nfpm_version"
fi
