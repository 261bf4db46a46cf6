// Reports Mocha's results, by listening to its runner beside the reporter that the project chose.
'use strict'

const { inspect } = require('util')
const { begin, describe } = require('./journal.cjs')

const wrapped = new WeakSet()
/** @type {ReturnType<typeof begin>} The journal of a Mocha that is still loading its files. */
let loading

/** @param {any} Mocha */
function wrap(Mocha) {
  if (typeof Mocha !== 'function' || !Mocha.prototype.loadFiles || !Mocha.Runner || wrapped.has(Mocha)) return
  wrapped.add(Mocha)
  for (const name of ['loadFiles', 'loadFilesAsync'].filter((name) => Mocha.prototype[name])) {
    const load = Mocha.prototype[name]
    Mocha.prototype[name] = function (/** @type {unknown[]} */ ...args) {
      loading = loading || begin('mocha')
      try {
        const result = load.apply(this, args)
        return name === 'loadFiles' ? result : result.catch(failToLoad)
      } catch (error) {
        return failToLoad(error)
      }
    }
  }
  // The runner of --parallel has a run of its own, but every runner emits.
  const emit = Mocha.Runner.prototype.emit
  Mocha.Runner.prototype.emit = function (/** @type {string} */ event, /** @type {unknown[]} */ ...args) {
    if (event === 'start') listen(this)
    return emit.call(this, event, ...args)
  }
}

/** @param {unknown} error */
function failToLoad(error) {
  if (loading) {
    loading.write('fault', { output: describe(error) })
    loading.close('end')
    loading = undefined
  }
  throw error
}

/** @param {any} runner */
function listen(runner) {
  const journal = loading || begin('mocha')
  loading = undefined
  if (!journal) return
  let finished = 0
  let failed = false
  /** @type {(test: any, outcome: import('./journal.cjs').Outcome, output?: string) => void} */
  const finish = (test, outcome, output = '') => {
    finished++
    journal.test(test.file || '', test.titlePath(), outcome, output)
  }
  runner.on('pass', (/** @type {any} */ test) => finish(test, 'passed'))
  runner.on('pending', (/** @type {any} */ test) => finish(test, 'skipped'))
  runner.on('fail', (/** @type {any} */ test, /** @type {any} */ error) => {
    failed = true
    const compared = error && error.showDiff ? `\nexpected: ${inspect(error.expected)}\nactual: ${inspect(error.actual)}` : ''
    if (test.type === 'test') finish(test, 'failed', describe(error) + compared)
    else journal.write('fault', { file: test.file || '', output: `${test.title}\n${describe(error)}` })
  })
  runner.once('end', () => {
    if (failed && finished < runner.total) journal.write('stopped')
    journal.close('end')
  })
}

module.exports = { wrap }
