// Serves dist/ under a sub-path, and drives it in a real browser. The benchmark and the screenshots use this too.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import http from "node:http";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import puppeteer from "puppeteer-core";

/** @typedef {import("puppeteer-core").Page} Page */

export const root = fileURLToPath(new URL("../..", import.meta.url));
export const cli = path.join(root, process.env.LOGFALL_CLI ?? "target/release/logfall");
export const example = ["etcd.log", "kube-apiserver.log", "kube-scheduler.log"].map((name) =>
  path.join(root, "example", name),
);

/** The CLI's JSON. @param {string[]} args @returns {unknown} */
export function native(...args) {
  return JSON.parse(
    execFileSync(cli, [...args, "--json"], { maxBuffer: 1 << 26, stdio: "pipe", encoding: "utf8" }),
  );
}

/** A log with ten lines a second, from 09:00 on 7 March 2025. @param {number} count @param {(at: number, time: string) => string} line */
export function lines(count, line) {
  return Array.from({ length: count }, (_, at) =>
    line(at, new Date(1741338000000 + at * 100).toISOString()),
  ).join("\n");
}

/** @param {"chrome" | "firefox"} kind */
export async function start(kind = "chrome") {
  /** @type {Map<string, http.RequestListener>} */
  const routes = new Map();
  const server = http.createServer((request, response) => {
    const route = routes.get(request.url?.replace("/some/path/", "") ?? "");
    if (route) return route(request, response);
    const name = request.url?.match(/^\/some\/path\/([\w.]*)$/)?.[1];
    const file = path.join(root, "dist", name || "index.html");
    if (name === undefined || !fs.existsSync(file)) return void response.writeHead(404).end();
    response
      .writeHead(200, {
        "content-type": file.endsWith(".html") ? "text/html" : "application/octet-stream",
      })
      .end(fs.readFileSync(file));
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", () => listening(undefined)));
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "logfall-"));
  const chrome = kind === "chrome";
  const browser = await puppeteer.launch({
    browser: kind,
    executablePath: chrome ? process.env.LOGFALL_CHROMIUM : process.env.LOGFALL_FIREFOX,
    args: chrome
      ? [
          "--disable-gpu",
          "--disable-quic",
          "--disable-component-update",
          // These take a second of the processor's time for each new window.
          "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI",
          ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
        ]
      : [],
    defaultViewport: { width: 1280, height: 720 },
    protocolTimeout: 600_000,
    // Watching the network slows the reading of files.
    networkEnabled: false,
  });
  const site = `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}/some/path/`;
  return {
    browser,
    site,
    /** What the site serves beside the page, by the path from there. */
    routes,
    folder,
    /** Writes a file for this run. @param {string} name @param {string | Uint8Array} content */
    write(name, content) {
      fs.writeFileSync(path.join(folder, name), content);
      return path.join(folder, name);
    },
    /** A new page with storage of its own. @param {string[]} files @param {string} address */
    async open(files = [], address = site) {
      const page = await (await browser.createBrowserContext()).newPage();
      await page.goto(address);
      await page.waitForSelector("input[type=file]");
      if (files.length > 0) await add(page, files);
      return page;
    },
    async stop() {
      await browser.close();
      server.close();
      fs.rmSync(folder, { recursive: true });
    },
  };
}

/** @param {Page} page @param {string[]} files */
export async function add(page, files) {
  const input = /** @type {import("puppeteer-core").ElementHandle<HTMLInputElement>} */ (
    await page.waitForSelector("input[type=file]")
  );
  await input.uploadFile(...files);
  await page.waitForSelector('#count[aria-busy="false"]');
  await page.evaluate("logfall.sources()");
  // The findings add lanes to the timeline, which would move a button from under a click.
  await page.waitForSelector('.timeline[aria-busy="true"]', { hidden: true });
}

/** Drags files or folders from the disk onto the page, which gives it handles. Chromium only. @param {Page} page @param {string[]} files */
export async function drop(page, files) {
  const devtools = await page.createCDPSession();
  const data = { items: [], files, dragOperationsMask: 1 };
  for (const type of /** @type {const} */ (["dragEnter", "dragOver", "drop"])) {
    await devtools.send("Input.dispatchDragEvent", { type, x: 400, y: 300, data });
  }
}

/** @param {Page} page @param {string[]} files */
export async function reload(page, files) {
  await page.reload();
  await add(page, files);
}

/** Waits until an input holds `value`. @param {Page} page @param {string} selector @param {string} value */
export function valueOf(page, selector, value) {
  return page
    .waitForFunction(
      (selector, value) =>
        /** @type {HTMLInputElement | null} */ (document.querySelector(selector))?.value === value,
      {},
      selector,
      value,
    )
    .catch(() => Promise.reject(new Error(`${selector} does not hold "${value}"`)));
}

/** Waits until an element shows `text`. @param {Page} page @param {string} selector @param {string} text */
export function shows(page, selector, text) {
  return page
    .waitForFunction(
      (selector, text) =>
        [...document.querySelectorAll(selector)].find((found) => found.textContent?.includes(text)),
      {},
      selector,
      text,
    )
    .catch(() => Promise.reject(new Error(`no ${selector} shows "${text}"`)));
}

/**
 * Clicks the element that shows `text`, or the button that is labelled so.
 * @param {Page} page @param {string} text @returns {Promise<void>}
 */
export async function press(page, text, selector = "button") {
  const matching = (/** @type {string} */ selector, /** @type {string} */ text) =>
    [...document.querySelectorAll(selector)].find((found) =>
      (found.getAttribute("aria-label") ?? found.textContent)?.includes(text),
    );
  const found = await page
    .waitForFunction(matching, {}, selector, text)
    .catch(() => Promise.reject(new Error(`no ${selector} "${text}"`)));
  // The page may draw it anew between finding and clicking.
  const again = (/** @type {Error} */ error) =>
    error.message.includes("detached") ? press(page, text, selector) : Promise.reject(error);
  await /** @type {import("puppeteer-core").ElementHandle} */ (found.asElement())
    .click()
    .catch(again);
}

/** Presses Tab until the focus is on the button that shows `text`, or is labelled so. @param {Page} page @param {string} text */
export async function tabTo(page, text) {
  const isThere = (/** @type {string} */ text) => {
    const button = document.querySelector("button:focus");
    return (button?.getAttribute("aria-label") ?? button?.textContent)?.includes(text);
  };
  for (let presses = 0; presses < 400; presses++) {
    if (await page.evaluate(isThere, text)) return;
    await page.keyboard.press("Tab");
  }
  throw new Error(`Tab does not reach "${text}"`);
}

/** @param {Page} page @param {string} query */
export async function search(page, query) {
  await page.focus("#query");
  await page.$eval("#query", (input) => /** @type {HTMLInputElement} */ (input).select());
  await page.keyboard.press("Backspace");
  await page.keyboard.type(query);
  await page.keyboard.press("Enter");
  await page.$eval("#query", (input) => /** @type {HTMLInputElement} */ (input).blur());
}

/** The text of the file that `save` makes the page download. @param {Page} page @param {() => Promise<unknown>} save */
export async function downloaded(page, save) {
  await page.evaluate(`window.saved = new Promise((resolve) => {
    URL.createObjectURL = (blob) => (resolve(blob.text()), "");
    HTMLAnchorElement.prototype.click = () => {};
  }), 0`);
  await save();
  return /** @type {Promise<string>} */ (page.evaluate("window.saved"));
}

/** What axe finds seriously wrong with the page. @param {Page} page */
export async function seriousViolations(page) {
  await page.evaluate(fs.readFileSync(path.join(root, "node_modules/axe-core/axe.min.js"), "utf8"));
  const { violations } = /** @type {import("axe-core").AxeResults} */ (
    await page.evaluate("axe.run()")
  );
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .map(({ id, nodes }) => `${id} ${nodes[0].html}`);
}
