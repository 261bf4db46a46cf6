name: Toolchains
description: Installs Go and Node, with their caches.
runs:
  using: composite
  steps:
    - uses: actions/setup-go@v6
      with:
        # The newest patch: nfpm needs a later one than go.mod names.
        go-version: 1.26.x
        check-latest: true
    - uses: actions/setup-node@v6
      with:
        node-version: 22
        cache: npm
        cache-dependency-path: frontend/package-lock.json
