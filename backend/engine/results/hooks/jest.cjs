// Reports Jest's results. It is hooked below its command line, so scripts and wrappers keep their reporters and flags.
'use strict'

const { begin, describe } = require('./journal.cjs')

/** @type {ReturnType<typeof begin>} */
let journal
/** @type {any} Jest's running totals. */
let totals
let files = 0
let lastFailed = false

/**
 * Returns the exports of @jest/core or @jest/test-result, with our hooks. Jest's own cannot be changed.
 * @param {any} loaded
 */
function wrap(loaded) {
  const hooks = { runCLI, makeEmptyAggregatedTestResult, addResult }
  const copy = Object.getOwnPropertyDescriptors(loaded)
  for (const [name, hook] of Object.entries(hooks)) {
    if (name in copy) copy[name] = { enumerable: true, value: (/** @type {any[]} */ ...args) => hook(loaded[name], ...args) }
  }
  return Object.defineProperties({}, copy)
}

/** @type {(original: Function, ...args: any[]) => Promise<unknown>} */
async function runCLI(original, ...args) {
  const begun = begin('jest')
  if (!begun) return original(...args)
  journal = begun
  totals = undefined
  process.once('exit', conclude)
  try {
    return await original(...args)
  } catch (error) {
    begun.write('fault', { output: describe(error) })
    throw error
  } finally {
    process.removeListener('exit', conclude)
    conclude(1)
  }
}

/**
 * Jest exits from within runCLI when it finds no tests, when it bails, and when a test exits in its process.
 * @param {number} code
 */
function conclude(code) {
  if (!journal) return
  const unreached = totals && files < totals.numTotalTestSuites
  if (unreached && code && lastFailed) journal.write('stopped')
  else if (unreached && code) journal.write('fault', { output: 'Jest ended before it had run every file.' })
  journal.close(unreached && !code ? undefined : 'end')
  journal = undefined
}

/** @type {(original: Function) => unknown} */
function makeEmptyAggregatedTestResult(original) {
  files = 0
  return (totals = original())
}

/** @type {(original: Function, aggregated: unknown, result: any) => unknown} */
function addResult(original, aggregated, result) {
  if (journal) {
    const file = result.testFilePath
    const project = result.displayName ? [`[${result.displayName.name || result.displayName}]`] : []
    files++
    lastFailed = result.numFailingTests > 0 || Boolean(result.testExecError)
    if (result.testExecError) journal.write('fault', { file, output: describe(result.failureMessage || result.testExecError) })
    for (const test of result.testResults || []) {
      const outcome = test.status === 'failed' ? 'failed' : test.status === 'passed' && !test.failing ? 'passed' : 'skipped'
      const output = (test.failureMessages || []).map(describe).join('\n')
      journal.test(file, [...project, ...(test.ancestorTitles || []), test.title], outcome, output, test.location ? test.location.line : 0)
    }
  }
  return original(aggregated, result)
}

module.exports = { wrap }
