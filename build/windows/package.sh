#!/bin/sh
# Cross-builds both programs and their installer. `make dist-windows` runs it, and gives VERSION and STAMP.
set -eu

files=$PWD/build/dist/windows
installer=$PWD/build/dist/loopagent-$VERSION-windows-amd64-setup.exe
numbers=${VERSION%%[-+]*}.0
mingw=x86_64-w64-mingw32
export GOOS=windows GOARCH=amd64 CGO_ENABLED=1 CC=$mingw-gcc CXX=$mingw-g++ CGO_LDFLAGS='-O2 -g'

# Go links any .syso file that lies beside main.go.
resources=resources_windows_amd64.syso
trap 'rm -f $resources' EXIT
sed "s/@VERSION@/$VERSION/; s/@NUMBERS@/$(echo "$numbers" | tr . ,)/" build/windows/app.rc | $mingw-windres -O coff -o $resources

go build -tags desktop,production -ldflags "$STAMP -H windowsgui -extldflags -static" -o "$files/loopagent.exe" .
go build -ldflags "$STAMP -extldflags -static" -o "$files/loopagent-cli.exe" ./backend/front/cli/loopagent-cli
makensis -V2 -INPUTCHARSET UTF8 "-DVERSION=$VERSION" "-DNUMBERS=$numbers" "-DFILES=$files" "-DOUTPUT=$installer" build/windows/installer.nsi
ls -l "$installer"
