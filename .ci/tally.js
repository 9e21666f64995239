/**
 * Prints the last line of a CI run: `node tally.js VITEST_JSON [FAILED_CHECK…]`.
 * A test that did not run counts as failed, and so does any other check that failed.
 */
import { existsSync, readFileSync } from "node:fs";

const [report = "", ...failedChecks] = process.argv.slice(2);

/** @type {{ assertionResults: { status: string, fullName: string }[] }[]} */
const files = existsSync(report) ? JSON.parse(readFileSync(report, "utf8")).testResults : [];
const tests = files.flatMap(({ assertionResults }) => assertionResults);
const notPassed = tests.filter(({ status }) => status !== "passed");
const testsExplainIt = notPassed.some(({ status }) => status === "failed");

const failures = [
  ...notPassed.map(({ status, fullName }) => `${status}: ${fullName}`),
  ...failedChecks.filter((check) => !(check === "tests" && testsExplainIt)).map((check) => `failed: ${check}`),
];
if (tests.length + failures.length === 0) failures.push("failed: no test ran");

for (const failure of failures) console.log(failure);
console.log(`${tests.length - notPassed.length} passed, ${failures.length} failed`);
process.exitCode = failures.length > 0 ? 1 : 0;
