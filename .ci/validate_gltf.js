// @ts-check
// Fails if the Khronos validator finds an error in any of the GLB files that are named.
const fs = require("fs");
const validator = require("gltf-validator");

/** @type {(path: string) => Promise<number>} */
async function countErrors(path) {
  const { issues } = await validator.validateBytes(new Uint8Array(fs.readFileSync(path)), { maxIssues: 0 });
  /** @type {{severity: number, pointer: string, message: string}[]} */
  const messages = issues.messages;
  for (const error of messages.filter((message) => message.severity === 0).slice(0, 3)) {
    console.error(`${path}: ${error.pointer}: ${error.message}`);
  }
  return issues.numErrors;
}

/** @type {(paths: string[]) => Promise<void>} */
async function main(paths) {
  let failed = 0;
  for (const path of paths) failed += Math.sign(await countErrors(path));
  console.log(`${paths.length - failed} of ${paths.length} files are valid.`);
  process.exitCode = Math.sign(failed);
}

main(process.argv.slice(2));
