#!/usr/bin/env node
// Starts the native program from this system's package. Hosts run that program directly, and never this script.
'use strict'
const { spawnSync } = require('node:child_process')
const { join } = require('node:path')

/** @type {{ name: string }} */
const { name } = require(join(__dirname, 'package.json'))
const native = `${name}-${process.platform}-${process.arch}`

/** @param {string} text @returns {never} */
function fail(text) {
  console.error(`error: ${text}`)
  process.exit(2)
}

function program() {
  try {
    return require.resolve(`${native}/bin/squiggle${process.platform === 'win32' ? '.exe' : ''}`)
  } catch {
    return fail(`the package ${native} is not installed\nhelp: install it beside ${name}, or install ${name} without --omit=optional`)
  }
}

process.on('SIGINT', () => {}) // the program gets it too, and cleans up
const { status, error } = spawnSync(program(), process.argv.slice(2), { stdio: 'inherit' })
if (error) fail(error.message)
process.exit(status ?? 2)
