name: Toolchains
description: Installs Go and Node, with their caches.
runs:
  using: composite
  steps:
    - uses: actions/setup-go@v6
      with:
        # Not go.mod's: nfpm needs 1.26.4 or later.
        go-version: 1.26.8
    - uses: actions/setup-node@v6
      with:
        node-version: 22
        cache: npm
        cache-dependency-path: frontend/package-lock.json
