// Keeps one Vitest alive, and runs the tests again for each request on standard input.
// It lies in the scratch copy's node_modules, so it imports the project's own Vitest.
import { resolve } from "node:path";
import { createInterface } from "node:readline";
import { createVitest, parseCLI } from "vitest/node";

const MARK = "gates-message ";

// As Vitest's own command sets them.
process.env.TEST = "true";
process.env.VITEST = "true";
process.env.NODE_ENV ??= "test";

const { filter, options } = parseCLI(["vitest", ...process.argv.slice(2)]);
const vitest = await createVitest("test", {
  ...options,
  run: true,
  watch: false,
  coverage: { enabled: false },
  reporters: [{}],
});
if (vitest.projects.some((project) => project.config.isolate === false)) {
  process.exit(1); // Its workers would keep an earlier version's modules.
}
await (vitest.standalone ?? vitest.init).call(vitest);

// Those that import one of the files. A set-up file can too, and then all do.
async function testsThatImport(files) {
  vitest.config.related = files.length ? files : undefined;
  // It throws on a file that does not parse.
  const related = await vitest.getRelevantTestSpecifications(filter).catch(() => []);
  return related.length ? related : vitest.globTestSpecifications(filter);
}

async function run(specifications) {
  const ran = new Set(specifications.map((one) => one.moduleId));
  const result = await vitest.runTestSpecifications(specifications, true);
  const modules = result.testModules.filter((one) => ran.has(one.moduleId));
  const tests = modules.flatMap((one) => [...one.children.allTests()]);
  return {
    passed: tests.some((one) => one.result().state === "passed"),
    unloadable: modules.filter((one) => one.errors().length).length,
    ok: modules.every((one) => one.ok()) && !result.unhandledErrors.length,
  };
}

let edited = [];
for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line.slice(MARK.length));
  const files = request.edited.map((one) => resolve(one));
  for (const file of [...edited, ...files]) vitest.invalidateFile(file);
  edited = files;
  const specifications = await testsThatImport(files);
  const reply = request.run ? await run(specifications) : {};
  process.stdout.write(`\n${MARK}${JSON.stringify(reply)}\n`);
}
await vitest.close();
process.exit(0);
