#!/usr/bin/env node
// Runs the program from the package that npm installed for this platform.
"use strict";

const { spawn } = require("node:child_process");
const { constants } = require("node:os");

const IS_WINDOWS = process.platform === "win32";
/** @type {NodeJS.Signals[]} */
const SIGNALS = IS_WINDOWS ? ["SIGINT", "SIGBREAK"] : ["SIGHUP", "SIGINT", "SIGQUIT", "SIGTERM"];

/**
 * Ends with the program's own code for "could not run", so that a hook never passes unchecked.
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(`error: ${message}`);
  process.exit(2);
}

/** @returns {string} */
function findProgram() {
  const name = `@git-codex-budget/${process.platform}-${process.arch}`;
  try {
    return require.resolve(`${name}/git-codex-budget${IS_WINDOWS ? ".exe" : ""}`);
  } catch {
    fail(
      `git-codex-budget needs the package ${name}, which is not installed\n` +
        "help: install again with optional dependencies; if there is no such package, use `cargo install git-codex-budget`",
    );
  }
}

/**
 * The program finishes or undoes a write before it obeys a signal, so this process must wait for it.
 * @param {NodeJS.Signals} signal
 * @returns {void}
 */
function passOn(signal) {
  // A Windows console signals the program itself, and `kill` would end it at once.
  if (!IS_WINDOWS) child.kill(signal);
}

for (const signal of SIGNALS) process.on(signal, passOn);
const child = spawn(findProgram(), process.argv.slice(2), { stdio: "inherit" });
child.on("error", (error) => fail(`cannot run git-codex-budget: ${error.message}`));
child.on("exit", (code, signal) => {
  if (signal === null) process.exit(code);
  // Node.js ignores some signals, such as SIGPIPE. A shell reports those with this code.
  process.exitCode = 128 + constants.signals[signal];
  process.off(signal, passOn);
  process.kill(process.pid, signal);
});
