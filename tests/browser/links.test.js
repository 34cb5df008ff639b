// Opening files by a link, and links to records and findings.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { after, test } from "node:test";
import zlib from "node:zlib";
import { cli, example, lines, press, search, shows, start, valueOf } from "./harness.js";

const world = await start(process.env.LOGFALL_BROWSER);
after(() => world.stop());

/** A zip of one file that is stored as it is. */
function zip(name, text) {
  const [path, content] = [Buffer.from(name), Buffer.from(text)];
  const numbers = (...values) => Buffer.from(new Uint32Array(values).buffer);
  const about = numbers(0, 0, zlib.crc32(content), content.length, content.length, path.length);
  const file = Buffer.concat([Buffer.from("PK\x03\x04\x14\0"), about, path, content]);
  const entry = Buffer.concat([
    Buffer.from("PK\x01\x02\x14\0\x14\0"),
    about,
    Buffer.alloc(14),
    path,
  ]);
  const end = numbers(0, 0x10001, entry.length, file.length);
  return Buffer.concat([file, entry, Buffer.from("PK\x05\x06"), end, Buffer.alloc(2)]);
}

const log = lines(300, (at, time) => `${time} ${at % 100 === 70 ? "ERROR" : "INFO"} loaf ${at}.`);
const setup = `version = 1\n[[query]]\nname = "Burnt loaves"\nquery = "level=error"\n`;
const serve = (path, body) => world.routes.set(path, (_, response) => response.end(body));
serve("logs/run-42.zip", zip("oven.log", log));
serve("logs/logfall.toml", setup);
serve("logs/private.log", "<!DOCTYPE html><title>Sign in</title>");
world.routes.set("logs/cut.log", (_, response) => {
  response.writeHead(200, { "content-length": 1 << 20 }).write(log, () => response.destroy());
});

async function copiedLink(page, selector) {
  await page.evaluate("navigator.clipboard.writeText = async (text) => (window.link = text)");
  await press(page, "Copy link", `${selector} button`);
  await shows(page, selector, "Link copied");
  return page.evaluate("window.link");
}

test("a link opens a zip and a setup on its query, and a record's link leads back to it", async () => {
  const address = "#open=logs/run-42.zip&open=logs/logfall.toml&q=level>=error";
  const page = await world.open([], world.site + address);
  await shows(page, "#count", "3 of 300 records");
  await press(page, "Saved queries and rules");
  await shows(page, "dialog", "Burnt loaves");
  await page.keyboard.press("Escape");

  await search(page, "loaf");
  await page.reload();
  await shows(page, "#count", "300 records");
  await page.keyboard.press("2");
  await page.keyboard.press("G");
  await shows(page, ".record", "loaf 299.");
  const other = await world.open([], await copiedLink(page, ".record"));
  await shows(other, '.row[aria-selected="true"]', "loaf 299.");
  await valueOf(other, "#query", "loaf");
});

test("each way in which a link fails is named, and the other files open", async () => {
  const links = [
    "logs/gone.log",
    "logs/private.log",
    "logs/cut.log",
    "https://example.invalid/a.log",
    "logs/run-42.zip",
  ];
  const page = await world.open(
    [],
    `${world.site}#${links.map((link) => `open=${link}`).join("&")}`,
  );
  await shows(page, ".notice", "logs/gone.log cannot be opened: the server has no such file (404)");
  await shows(page, ".notice", "logs/private.log cannot be opened: the server sent a web page");
  await shows(page, ".notice", "logs/cut.log cannot be opened: the download broke off");
  await shows(page, ".notice", "a.log cannot be opened: it is on another site");
  await shows(page, "#count", "300 records");
});

test("a pasted address is opened or explained, and is no log", async () => {
  const page = await world.open();
  for (const link of ["https://example.invalid/a.log", `${world.site}logs/run-42.zip`]) {
    await press(page, "Paste text");
    await page.type("dialog textarea", link);
    await press(page, "Open", "dialog button");
    await shows(page, ".notice", "it is on another site");
  }
  await shows(page, "#count", "300 records");
  assert.equal((await page.evaluate("logfall.sources()")).sources.length, 1);
});

test("in a report, a finding's link opens on that finding", async () => {
  const report = world.write("report.html", "");
  execFileSync(cli, ["report", ...example, "-o", report], { stdio: "pipe" });
  const page = await world.open([], `file://${report}`);
  await press(page, "disk stalled", ".finding summary");
  const other = await world.open([], await copiedLink(page, ".finding[open]"));
  await shows(other, ".finding[open] > summary:focus", "disk stalled");
});
