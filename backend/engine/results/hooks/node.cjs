// Reports the results of node:test.
'use strict'

const EventEmitter = require('events')
const path = require('path')
const { fileURLToPath } = require('url')
const { begin, describe } = require('./journal.cjs')

const KEPT = 8000

/** @typedef {{name: string, nesting: number, file?: string, line?: number, skip?: unknown, todo?: unknown, details?: any}} Event */

/** @param {string | undefined} file */
const absolute = (file) => (!file ? '' : file.startsWith('file:') ? fileURLToPath(file) : path.resolve(file))

/**
 * Hears the events of `node --test`, of run(), or of a test file that is run as a script.
 * @param {EventEmitter} stream
 */
function listen(stream) {
  const journal = begin('node', { inherit: process.execArgv.includes('--test') })
  if (!journal) return
  /** @type {string[]} */
  const titles = []
  /** @type {Map<string, string>} What each file has printed last, which is all there is to say of one that fails to load. */
  const printed = new Map()

  /** @type {(event: Event, failed: boolean) => void} */
  const finish = (event, failed) => {
    const { error, type } = event.details || {}
    const own = [...titles.slice(0, event.nesting), event.name]
    const file = absolute(event.file)
    const output = failed ? describe((error && error.cause) || error) : ''
    // A file stands in for its tests if it has none, or if its process fails.
    if (event.nesting === 0 && path.resolve(event.name) === (file || event.name)) {
      const whole = path.resolve(event.name)
      if (failed) journal.write('fault', { file: whole, output: describe(printed.get(whole) || output) })
      else journal.write('test', { file: whole, name: whole, outcome: 'passed' })
    } else if (type === 'suite') {
      if (failed && !event.todo && error.failureType !== 'subtestsFailed') journal.write('fault', { file, output: `${own.join(' > ')}\n${output}` })
    } else {
      const skipped = [event.skip, event.todo, event.expectFailure && !failed ? true : undefined].some((mark) => mark !== undefined && mark !== false)
      journal.test(file, own, skipped ? 'skipped' : failed ? 'failed' : 'passed', output, event.line)
    }
  }

  stream.on('test:start', (/** @type {Event} */ event) => (titles[event.nesting] = event.name))
  stream.on('test:pass', (event) => finish(event, false))
  stream.on('test:fail', (event) => finish(event, true))
  stream.on('test:stderr', ({ file, message }) => {
    const text = (printed.get(absolute(file)) || '') + message.replace(/\n?$/, '\n')
    printed.set(absolute(file), text.slice(-KEPT))
  })
  stream.on('test:plan', ({ nesting }) => nesting === 0 && journal.close('end'))
}

/** Watches the process of one test file. `node --test` takes any exit with 0 for success, even one before the first test. */
function watchFile() {
  const journal = begin('node', { file: absolute(process.argv[1]) })
  if (!journal) return
  const end = () => journal.write('void')
  process.once('beforeExit', end)
  process.once('exit', (code) => code && end())
  // With --test-force-exit the runner itself exits, after its plan.
  const init = EventEmitter.init
  EventEmitter.init = function (...args) {
    const result = init.apply(this, args)
    if (this.constructor && this.constructor.name === 'TestsStream') this.on('test:plan', ({ nesting }) => nesting === 0 && end())
    return result
  }
}

module.exports = { listen, watchFile }
