// Writes down what one start of a runner reports. hooks.go reads it.
'use strict'

// Tests may replace these in their modules.
const { openSync, readFileSync, readlinkSync, writeSync } = require('fs')
const { stringify } = JSON
const path = require('path')

const KEPT = 8000
const TEST_BINARY = /\.test$|\/deps\/\w+-[0-9a-f]{16}$/

/** @typedef {'passed' | 'failed' | 'skipped'} Outcome */

class Journal {
  /**
   * @param {string} runner
   * @param {string} file is set if the process runs one test file
   */
  constructor(runner, file) {
    this.descriptor = openSync(path.join(__dirname, `${String(Date.now() * 1000).padStart(20, '0')}-${process.pid}.journal`), 'a')
    this.write('begin', { runner, file, dir: process.cwd() })
  }

  /**
   * @param {string} kind
   * @param {{output?: string, [field: string]: unknown}} fields
   */
  write(kind, fields = {}) {
    let output = String(fields.output || '')
    if (output.length > 2 * KEPT) output = `${output.slice(0, KEPT)}\n${output.slice(-KEPT)}`
    try {
      writeSync(this.descriptor, `${stringify({ ...fields, kind, output })}\n`)
    } catch (_) {
      // The journal then has no end, which is reported.
    }
  }

  /**
   * @param {string} file
   * @param {string[]} titles are those of the suites around the test, and then its own
   * @param {Outcome} outcome
   * @param {string} output
   * @param {number} line
   */
  test(file, titles, outcome, output, line = 0) {
    const name = (file ? [file, ...titles] : titles).join(' > ')
    this.write('test', { file, name, title: titles[titles.length - 1], outcome, output, line })
  }

  /** @param {string} [kind] is left out for a run that was cut short */
  close(kind) {
    if (current !== this) return
    if (kind) this.write(kind)
    current = undefined
    Object.assign(process.env, hidden)
  }
}

/** @type {Journal | undefined} While a runner runs, any other in this process was started by one of its tests. */
let current
/** @type {Record<string, string>} */
const hidden = {}

/**
 * @param {string} runner
 * @param {{file?: string, inherit?: boolean}} options With inherit, child processes load the hooks too.
 * @returns {Journal | undefined}
 */
function begin(runner, { file = '', inherit = false } = {}) {
  if (current || beneathATestBinary()) return undefined
  try {
    current = new Journal(runner, file)
    if (!inherit) hide()
  } catch (_) {}
  return current
}

/** Takes our additions out of the environment. */
function hide() {
  const { added } = JSON.parse(readFileSync(path.join(__dirname, 'settings.json'), 'utf8'))
  for (const [name, ours] of Object.entries(added)) {
    const value = process.env[name] || ''
    if (!value.includes(ours)) continue
    const separator = name === 'PYTHONPATH' ? path.delimiter : ' '
    const theirs = [ours + separator, separator + ours, ours].reduce((text, part) => text.split(part).join(''), value)
    hidden[name] = value
    if (theirs) process.env[name] = theirs
    else delete process.env[name]
  }
}

/** Go's and Rust's tests have no hook to take ours out of the environment. Only Linux shows them this cheaply. */
function beneathATestBinary() {
  try {
    for (let pid = process.ppid; pid > 1 && readFileSync(`/proc/${pid}/environ`, 'utf8').includes(__dirname); ) {
      if (TEST_BINARY.test(readlinkSync(`/proc/${pid}/exe`))) return true
      pid = Number(readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').pop().split(' ')[1])
    }
  } catch (_) {}
  return false
}

/**
 * Returns an error's message, and the frames that are the project's own.
 * @param {any} error
 * @returns {string}
 */
function describe(error) {
  if (!error || typeof error !== 'object') return withoutFrames(String(error))
  const stack = String(error.stack || '')
  const message = String(error.message || '')
  return withoutFrames(stack.includes(message) ? stack : `${message}\n${stack}`) || require('util').inspect(error)
}

/** @param {string} text */
function withoutFrames(text) {
  const foreign = (/** @type {string} */ line) => /^\s+at /.test(line) && (/node:|node_modules|<anonymous>\)?$/.test(line) || line.includes(__dirname))
  return text.split('\n').filter((line) => !foreign(line)).join('\n')
}

module.exports = { begin, describe }
