// Vitest loads a reporter from a file's default export. See vitest.cjs.
export default globalThis[Symbol.for('loopagent.vitest')]
