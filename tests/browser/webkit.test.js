// From file://, WebKit's workers cannot read a Blob. Puppeteer cannot drive WebKit, so this speaks WebDriver.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import os from "node:os";
import path from "node:path";
import { after, test } from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { cli, example, native, root } from "./harness.js";
import { HOLD_VERDICT, writeLargeLog } from "./large.js";

const needsWebKit = {
  skip: !process.env.LOGFALL_WEBKIT_DRIVER && "WebKitWebDriver is not installed",
};
const folder = fs.mkdtempSync(path.join(os.tmpdir(), "logfall-"));
after(() => fs.rmSync(folder, { recursive: true }));

async function freePort() {
  const server = net.createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  server.close();
  return port;
}

async function until(what, attempt) {
  for (let tries = 0; tries < 600; tries++) {
    const result = await attempt().catch(() => undefined);
    if (result) return result;
    await pause(100);
  }
  throw new Error(`timed out waiting for ${what}`);
}

/** Runs `work` with a page that shows `file`. */
async function inWebKit(file, work) {
  const port = await freePort();
  const driver = spawn(
    "xvfb-run",
    ["--auto-servernum", process.env.LOGFALL_WEBKIT_DRIVER, `--port=${port}`],
    { detached: true, stdio: "ignore" },
  );
  const call = async (method, route, body) => {
    const { value } = await (
      await fetch(`http://127.0.0.1:${port}${route}`, { method, body: JSON.stringify(body) })
    ).json();
    if (value?.error) throw new Error(`${value.error}: ${value.message}`);
    return value;
  };
  try {
    await until("the driver", () => call("GET", "/status"));
    const { sessionId } = await call("POST", "/session", {
      capabilities: { alwaysMatch: { timeouts: { script: 120_000 } } },
    });
    const post = (route, body) => call("POST", `/session/${sessionId}${route}`, body);
    const evaluate = (expression) =>
      post("/execute/sync", { script: `return ${expression}`, args: [] });
    const shows = (selector, text) =>
      until(`${selector} to show "${text}"`, () =>
        evaluate(
          `[...document.querySelectorAll(${JSON.stringify(selector)})].some((found) => found.textContent.includes(${JSON.stringify(text)}))`,
        ),
      );
    const add = async (files) => {
      const input = await until("the page", () =>
        post("/element", { using: "css selector", value: "input[type=file]" }),
      );
      await post(`/element/${Object.values(input)[0]}/value`, { text: files.join("\n") });
    };
    await post("/url", { url: `file://${file}` });
    await work({ evaluate, shows, add });
    await call("DELETE", `/session/${sessionId}`);
  } finally {
    process.kill(-driver.pid);
  }
}

test("a report opens from a file in WebKit", needsWebKit, async () => {
  const report = path.join(folder, "report.html");
  execFileSync(cli, [
    "report",
    ...example,
    "-o",
    report,
    "--viewer",
    path.join(root, "dist/logfall.html"),
  ]);
  await inWebKit(report, async ({ evaluate, shows }) => {
    await shows("#count", "219 records");
    await shows(".finding", "etcd's disk stalled");
    assert.deepEqual(
      await evaluate("logfall.query('', { limit: 999 })"),
      native("query", "", ...example),
    );
  });
});

test(
  "WebKit diagnoses a web stack, a cluster and a build as the CLI does",
  needsWebKit,
  async () => {
    const files = [
      "example-apps/shop.tar.xz",
      "example-apps/failed-build.log",
      "tests/fixtures/clusters/pods.json",
      "tests/fixtures/setup-1.toml",
    ].map((name) => path.join(root, name));
    const titles = ({ findings }) => findings.map((finding) => finding.title);
    await inWebKit(path.join(root, "dist/logfall.html"), async ({ evaluate, shows, add }) => {
      await add(files);
      await shows(".finding", "postgresql held up shop");
      await shows(".finding", "Run npm test");
      assert.deepEqual(
        titles(await evaluate("logfall.findings()")),
        titles(native("findings", ...files)),
      );
      const query =
        "status>=500 | related @request | eval s = duration / 1s | stats max(s) by source";
      assert.deepEqual(
        await evaluate(`logfall.query('${query}')`),
        native("query", query, ...files),
      );
    });
  },
);

test("the one-file viewer reads small, packed and large files in WebKit", needsWebKit, async () => {
  const [packed, large] = ["packed.log.gz", "large.log"].map((name) => path.join(folder, name));
  fs.writeFileSync(packed, gzipSync("2026-12-25 04:17:00 WARN packed\n"));
  fs.writeFileSync(
    large,
    Array.from(
      { length: 100_000 },
      (_, at) => `2026-12-25 04:17:01 INFO row ${at}. ${"x".repeat(80)}\n`,
    ).join(""),
  );
  await inWebKit(path.join(root, "dist/logfall.html"), async ({ evaluate, shows, add }) => {
    await add([...example, packed, large]);
    await shows("#count", "100,220 records");
    const query = '"row 99999." OR packed OR fdatasync';
    assert.deepEqual(
      await evaluate(`logfall.query('${query}')`),
      native("query", query, ...example, packed, large),
    );
  });
});

test("WebKit shows a large log's crash before the verdict", needsWebKit, async () => {
  await inWebKit(path.join(root, "dist/logfall.html"), async ({ evaluate, shows, add }) => {
    await evaluate(HOLD_VERDICT);
    await add([writeLargeLog(path.join(folder, "oven.log"))]);
    await shows(".headline.so-far", "out of flour");
    await evaluate("release()");
    await shows(".headline:not(.so-far)", "out of flour");
  });
});
