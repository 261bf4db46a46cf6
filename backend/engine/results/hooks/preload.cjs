// Every Node process that a check starts loads this file. It only watches for a test runner, whose hook it then loads.
// The hooks' syntax is that of Node 12.
'use strict'

const EventEmitter = require('events')
const Module = require('module')

/**
 * A hook that does not know this version of its runner must not break it. The runner's output is still read.
 * @param {() => void} hook
 */
function attempt(hook) {
  try {
    hook()
  } catch (_) {}
}

function watch() {
  if (process.env.NODE_TEST_CONTEXT) return require('./node.cjs').watchFile()
  if (/[\\/]vitest(\.mjs)?$/.test(process.argv[1] || '')) return require('./vitest.cjs').addReporter()

  // A reporter flag would clash with those of the script, so the stream that feeds the reporters is heard instead.
  const init = EventEmitter.init
  EventEmitter.init = function (...args) {
    const result = init.apply(this, args)
    if (this.constructor && this.constructor.name === 'TestsStream') attempt(() => require('./node.cjs').listen(this))
    return result
  }

  const load = Module._load
  Module._load = function (request, ...rest) {
    let loaded = load.call(this, request, ...rest)
    if (request === '@jest/core' || request === '@jest/test-result') attempt(() => (loaded = require('./jest.cjs').wrap(loaded)))
    if (/(^|[\\/])mocha(\.c?js)?$/.test(request)) attempt(() => require('./mocha.cjs').wrap(loaded))
    return loaded
  }
}

attempt(() => {
  if (require('worker_threads').isMainThread && !process.versions.bun) watch()
})
