// Scores the findings on the labelled logs in ../shared. To score another build of the command line:
//   node scripts/lib/bench/diagnosis.js PROGRAM [builds|stacks|microservices]...
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import zlib from "node:zlib";

/**
 * @typedef {{ source: string, record: number, line: number }} Evidence
 * @typedef {{ title: string, severity: string, caused_by: string | null, start: string | null,
 *   end: string | null, suspects: { name: string }[], evidence: Evidence[] }} Finding
 * @typedef {{ text: string, type: string, importance: string, lines: number[][] }} Signal
 * @typedef {{ fault: string, start: string, end: string, culprit: string, evidence: string }} Fault
 */

const root = path.resolve(import.meta.dirname, "../../..");
const logs = path.join(process.env.LOGFALL_SHARED ?? path.join(root, "../shared"), "logs");

/** A reader looks at so many pieces of evidence. */
const FIRST_EVIDENCE = 5;
/** Timeouts and retries are logged for a while after a fault has ended. */
const AFTERMATH_MS = 10_000;

/** @param {string} file */
const readJson = (file) => JSON.parse(fs.readFileSync(file, "utf8"));

/** @param {string} program @param {string[]} args */
const run = (program, args) =>
  execFileSync(program, args, { encoding: "utf8", maxBuffer: 1 << 28, stdio: "pipe" });

/** @param {string} program @param {string[]} files @returns {Finding[]} */
const findingsOf = (program, files) =>
  JSON.parse(run(program, ["findings", "--json", ...files])).findings;

/** @param {string} what @param {Map<string, boolean>} results Whether each case was right. */
function score(what, results) {
  const missed = [...results].filter(([, isRight]) => !isRight).map(([name]) => name);
  console.log(
    `| ${what} | ${results.size - missed.length} of ${results.size} | ${missed.join(", ")} |`,
  );
}

/** @param {Signal} signal @param {string[]} lines Those of its log. */
function isTelling(signal, lines) {
  const quoted = lines[signal.lines[0][0] - 1];
  const isExitCode = signal.type === "exit_code" || quoted.includes("completed with exit code");
  return signal.importance === "critical" && !isExitCode;
}

/** @param {string} program */
function builds(program) {
  const folder = path.join(logs, "public/logdx");
  /** @type {Record<string, { signals: Signal[] }>} */
  const truth = readJson(path.join(folder, "truth.json"));
  const results = new Map();
  for (const [name, { signals }] of Object.entries(truth)) {
    const file = path.join(folder, name);
    const lines = zlib.gunzipSync(fs.readFileSync(file)).toString().split("\n");
    const ranges = signals
      .filter((signal) => isTelling(signal, lines))
      .flatMap((signal) => signal.lines);
    const evidence = findingsOf(program, [file])[0]?.evidence.slice(0, FIRST_EVIDENCE) ?? [];
    results.set(
      name,
      evidence.some(({ line }) => ranges.some(([first, last]) => first <= line && line <= last)),
    );
  }
  score("logdx: a critical line among the first five", results);
}

/** @param {Finding} finding @param {Fault} fault */
const overlaps = (finding, fault) =>
  Date.parse(finding.start ?? "") <= Date.parse(fault.end) + AFTERMATH_MS &&
  Date.parse(finding.end ?? "") >= Date.parse(fault.start);

/** The whole record, which may have several lines. @param {string} program @param {string} folder @param {Evidence} evidence */
function textOf(program, folder, { source, record }) {
  const file = path.join(folder, path.basename(source));
  return run(program, ["query", "--export", "raw", `record=${record}`, file]);
}

/** @param {string} program @param {string} name */
function stack(program, name) {
  const folder = path.join(logs, name);
  /** @type {Fault[]} */
  const faults = readJson(path.join(folder, "faults.json"));
  const files = fs.readdirSync(folder).filter((file) => file !== "faults.json");
  const findings = findingsOf(
    program,
    files.map((file) => path.join(folder, file)),
  );
  const alarms = findings.filter((finding) => finding.severity !== "info");

  const [single, blamed, proven] = [new Map(), new Map(), new Map()];
  for (const fault of faults) {
    const roots = alarms.filter(
      (finding) => finding.caused_by === null && overlaps(finding, fault),
    );
    const suspect = roots[0]?.suspects[0]?.name ?? "";
    const evidence = roots[0]?.evidence.slice(0, FIRST_EVIDENCE) ?? [];
    const telling = new RegExp(fault.evidence);
    single.set(fault.fault, roots.length === 1);
    blamed.set(fault.fault, new RegExp(fault.culprit, "i").test(suspect));
    proven.set(
      fault.fault,
      evidence.some((piece) => telling.test(textOf(program, folder, piece))),
    );
  }
  if (faults.length > 0) {
    score(`${name}: one root finding`, single);
    score(`${name}: the first suspect`, blamed);
    score(`${name}: a telling record among the first five`, proven);
  }
  const falseAlarms = alarms.filter((finding) => !faults.some((fault) => overlaps(finding, fault)));
  const titles = falseAlarms.map((finding) => finding.title).join(" ");
  console.log(`| ${name}: false alarms | ${falseAlarms.length} | ${titles} |`);
}

/** @param {string} program */
function stacks(program) {
  const names = fs.readdirSync(logs).filter((name) => name.startsWith("stack-"));
  for (const name of names) stack(program, name);
}

/** @param {string} program */
function microservices(program) {
  const folder = path.join(logs, "public/nezha");
  /** @type {Record<string, { culprit: string }>} */
  const truth = readJson(path.join(folder, "truth.json"));
  const [first, firstThree] = [new Map(), new Map()];
  for (const [name, { culprit }] of Object.entries(truth)) {
    const suspects = findingsOf(program, [path.join(folder, name)])[0]?.suspects ?? [];
    // A pod is named after its service.
    const place = suspects.findIndex(
      ({ name }) => name === culprit || name.startsWith(`${culprit}-`),
    );
    first.set(name, place === 0);
    firstThree.set(name, place >= 0 && place < 3);
  }
  score("nezha: the first suspect", first);
  score("nezha: among the first three suspects", firstThree);
}

/** @type {Record<string, (program: string) => void>} */
const SETS = { builds, stacks, microservices };

export function diagnosis(
  program = path.join(root, "target/release/logfall"),
  sets = Object.keys(SETS),
) {
  if (!fs.existsSync(logs))
    return console.log("\nThe diagnosis was skipped: there is no ../shared.");
  console.log("\n| Diagnosis | Result | Missed |\n|---|--:|---|");
  for (const name of sets) SETS[name](program);
}

if (process.argv[1] === import.meta.filename) {
  const [program, ...sets] = process.argv.slice(2);
  if (sets.some((name) => !(name in SETS))) {
    console.error(`usage: diagnosis.js PROGRAM [${Object.keys(SETS).join("|")}]...`);
    process.exit(2);
  }
  diagnosis(program, sets.length > 0 ? sets : undefined);
}
