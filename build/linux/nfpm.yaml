name: loopagent
version: ${VERSION}
arch: ${ARCH}
section: devel
maintainer: The Loop Agent contributors
description: |
  Desktop coding agent and IDE
  Its work is verified by your checks, survives a crash, and can be undone.
license: MIT
depends:
  - libwebkit2gtk-4.1-0
  - libgtk-3-0 | libgtk-3-0t64
contents:
  - src: build/dist/LoopAgent.AppDir/usr
    dst: /usr
    type: tree
