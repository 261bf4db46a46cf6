// Reports Vitest's results, as one more reporter on its command line.
'use strict'

const { realpathSync } = require('fs')
const path = require('path')
const { pathToFileURL } = require('url')
const { begin, describe } = require('./journal.cjs')

/** Whether ours is the only reporter that the command line names, and so hides those of the configuration. */
let hidesConfigured = false

function addReporter() {
  const { argv } = process
  if (['bench', 'list', 'init', 'complete'].includes(argv[2])) return
  hidesConfigured = !argv.some((arg) => /^--reporters?(=|$)/.test(arg))
  globalThis[Symbol.for('loopagent.vitest')] = Reporter
  const flags = [...(hidesConfigured ? ['default'] : []), path.join(__dirname, 'vitest.mjs')].map((name) => `--reporter=${name}`)
  argv.splice(argv.includes('--') ? argv.indexOf('--') : argv.length, 0, ...flags)
}

/**
 * Starts the configuration's reporters in place of the default one, since a script may need what they write.
 * @param {any} vitest
 */
async function restoreConfigured(vitest) {
  const configured = [].concat(((vitest.vite || vitest.server).config.test || {}).reporters || [])
  if (configured.length === 0) return
  const dist = path.join(path.dirname(realpathSync(process.argv[1])), 'dist')
  const load = (/** @type {string} */ name) => import(pathToFileURL(path.join(dist, name)).href)
  const builtIn = (await load('node.js')).ReportersMap || (await load('reporters.js')).ReportersMap
  const custom = (/** @type {string} */ name) => (vitest.import ? vitest.import(name) : vitest.runner.executeId(name))
  const reporters = []
  for (const entry of configured) {
    const [name, options = {}] = [].concat(entry)
    const create = async () => new (builtIn[name] || (await custom(name === 'html' ? '@vitest/ui/reporter' : name)).default)(options)
    const reporter = typeof name === 'string' ? await create() : name
    if (reporter.onInit) await reporter.onInit(vitest)
    reporters.push(reporter)
  }
  vitest.reporters.splice(0, 1, ...reporters)
}

class Reporter {
  /** @param {any} vitest */
  async onInit(vitest) {
    this.vitest = vitest
    this.journal = begin('vitest')
    // With no file to run, some versions exit without a word to their reporters.
    process.once('exit', (code) => this.journal && this.journal.close(code || !this.started ? 'end' : undefined))
    if (hidesConfigured) await restoreConfigured(vitest).catch(() => {})
  }

  /** @param {unknown[]} files */
  onPathsCollected(files) {
    this.started = files.length > 0
  }

  /** @param {unknown[]} files */
  onTestRunStart(files) {
    this.started = files.length > 0
  }

  /** @type {(files: unknown, errors: unknown[]) => void} Before Vitest 3, this ends a run. */
  onFinished(files, errors) {
    this.onTestRunEnd(files, errors)
  }

  /** @type {(files: unknown, errors: unknown[]) => void} */
  onTestRunEnd(_, errors) {
    const { journal, vitest } = this
    if (!journal) return
    const files = vitest.state.getFiles()
    // After a bail, the tests that were not reached look skipped.
    const bailed = vitest.config.bail > 0 && files.some((/** @type {any} */ file) => file.result && file.result.state === 'fail')

    /** @type {(task: any, file: string, titles: string[]) => void} */
    const visit = (task, file, titles) => {
      const { state, errors = [] } = task.result || {}
      const output = errors.map(explain).join('\n')
      if (task.tasks) {
        if (output && state === 'fail') journal.write('fault', { file, output: `${titles.join(' > ')}\n${output}` })
        for (const child of task.tasks) visit(child, file, [...titles, child.name])
      } else if (state === 'fail' || (state === 'pass' && !task.fails)) {
        journal.test(file, titles, state === 'pass' ? 'passed' : 'failed', output, task.location ? task.location.line : 0)
      } else if (!bailed) {
        journal.test(file, titles, 'skipped', '')
      }
    }

    for (const file of files) visit(file, path.resolve(file.filepath), file.projectName ? [`[${file.projectName}]`] : [])
    if (!vitest.config.dangerouslyIgnoreUnhandledErrors) for (const error of errors || []) journal.write('fault', { output: explain(error) })
    if (bailed) journal.write('stopped')
    journal.close('end')
    this.journal = undefined
  }
}

/** @param {any} error */
const explain = (error) => describe(error) + (error && error.diff ? `\n${error.diff}` : '')

module.exports = { addReporter }
