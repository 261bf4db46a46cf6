name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/toolchains
      - if: runner.os == 'Linux'
        run: make test
      - if: runner.os == 'macOS'
        run: make build test-go test-frontend
      - if: runner.os == 'Windows'
        shell: bash
        run: |
          go tool wails build
          go test ./backend/...
          cd frontend && npm test

  package:
    if: github.ref_type == 'tag'
    needs: test
    strategy:
      matrix:
        include:
          # The oldest system with WebKitGTK 4.1, so that the programs run on every later one.
          - { os: ubuntu-22.04, target: dist-linux }
          - { os: ubuntu-24.04, target: dist-windows }
          - { os: macos-15, target: dist-mac }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/toolchains
      - name: Fetch the AppImage runtime
        if: matrix.target == 'dist-linux'
        run: |
          curl -fsSL -o "$RUNNER_TEMP/runtime" https://github.com/AppImage/type2-runtime/releases/download/20251108/runtime-x86_64
          echo "2fca8b443c92510f1483a883f60061ad09b46b978b2631c807cd873a47ec260d  $RUNNER_TEMP/runtime" | sha256sum --check
          echo "APPIMAGE_RUNTIME=$RUNNER_TEMP/runtime" >> "$GITHUB_ENV"
      - name: Import the signing certificate
        if: matrix.target == 'dist-mac' && vars.MAC_SIGN_IDENTITY != ''
        env:
          CERTIFICATE: ${{ secrets.MAC_CERTIFICATE }}
          PASSWORD: ${{ secrets.MAC_CERTIFICATE_PASSWORD }}
        run: |
          keychain="$RUNNER_TEMP/signing.keychain-db"
          echo "$CERTIFICATE" | base64 --decode > "$RUNNER_TEMP/certificate.p12"
          security create-keychain -p "$PASSWORD" "$keychain"
          security set-keychain-settings "$keychain"
          security unlock-keychain -p "$PASSWORD" "$keychain"
          security import "$RUNNER_TEMP/certificate.p12" -k "$keychain" -P "$PASSWORD" -T /usr/bin/codesign
          security set-key-partition-list -S apple-tool:,apple: -k "$PASSWORD" "$keychain"
          security list-keychains -d user -s "$keychain"
      - run: make "$TARGET" VERSION="${GITHUB_REF_NAME#v}"
        env:
          TARGET: ${{ matrix.target }}
          MAC_SIGN_IDENTITY: ${{ vars.MAC_SIGN_IDENTITY }}
          APPLE_ID: ${{ matrix.target == 'dist-mac' && secrets.APPLE_ID || '' }}
          APPLE_TEAM_ID: ${{ matrix.target == 'dist-mac' && secrets.APPLE_TEAM_ID || '' }}
          APPLE_APP_PASSWORD: ${{ matrix.target == 'dist-mac' && secrets.APPLE_APP_PASSWORD || '' }}
      - uses: actions/upload-artifact@v5
        with:
          name: ${{ matrix.target }}
          path: build/dist/loopagent-*
          if-no-files-found: error

  release:
    needs: package
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v6
        with:
          merge-multiple: true
      - run: |
          sha256sum loopagent-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes loopagent-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
