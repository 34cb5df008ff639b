// The speed table. Each figure stands beside a peer's from the same run, and every answer is checked.
import { awkward, bundle, forms, stack } from "./arrival.js";
import { follow } from "./follow.js";
import { groups } from "./groups.js";
import { KINDS } from "./logs.js";
import { diagnosis } from "./diagnosis.js";
import { feel } from "./feel.js";
import { catalog, detection } from "./formats.js";
import { huge, manyFiles, overlapping, siteSize } from "./scale.js";
import { speed } from "./speed.js";
import { heading } from "./table.js";

/** @type {Record<string, () => Promise<void> | void>} */
const PARTS = {
  ...Object.fromEntries(KINDS.map((kind) => [kind, () => speed(kind).then(() => feel(kind))])),
  groups,
  forms,
  stack,
  bundle,
  awkward,
  follow,
  files: manyFiles,
  overlap: overlapping,
  catalog,
  detection,
  huge,
  size: siteSize,
  diagnosis,
};

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS);
if (chosen.some((name) => !(name in PARTS))) {
  console.error(
    `usage: scripts/bench [PART...], where a PART is one of: ${Object.keys(PARTS).join(", ")}`,
  );
  process.exit(2);
}
heading();
for (const name of chosen) await PARTS[name]();
