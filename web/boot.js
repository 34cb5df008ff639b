// Loads the WebAssembly, which is both the page and its workers, and gives it what only a script can.
// The build puts what bindings.d.ts declares before this script.

/** It is gzip. Some hosts have the browser unpack a file named `.gz`, and reports need it packed. */
const ENGINE_FILE = "logfall.wasm.bin";

/**
 * What a worker runs. It is made from this function's text, because a worker that is loaded by URL would escape the
 * page's Content-Security-Policy, and cannot be loaded from a file at all.
 * @param {typeof bindings} bind
 */
function worker(bind) {
  // Text, unlike bytes, tells the page that this worker is lost.
  self.onunhandledrejection = (event) => self.postMessage(String(event.reason));
  self.onmessage = (event) => bind().initSync({ module: event.data });
}

const logfallBoot = {
  /** The page as it was before it started, from which reports are made. */
  page: "",
  /** @type {Uint8Array<ArrayBuffer> | undefined} The packed WebAssembly, unless it is in the page. */
  engine: undefined,
  /** @type {Blob | undefined} The data of the report that this page is. */
  report: undefined,
  /** @type {() => Worker | undefined} */
  spawn: () => undefined,
};

/** @param {string} base64 @returns {Uint8Array<ArrayBuffer>} */
function decodeBase64(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return bytes;
}

/**
 * The gzipped WebAssembly: from within the one-file viewer, or else from beside the site's page.
 * @returns {Promise<Uint8Array<ArrayBuffer>>}
 */
async function packedEngine() {
  const inside = document.getElementById("engine")?.textContent;
  if (inside) return decodeBase64(inside);
  const response = await fetch(ENGINE_FILE);
  if (!response.ok) throw new Error(`${ENGINE_FILE} gave status ${response.status}`);
  logfallBoot.engine = new Uint8Array(await response.arrayBuffer());
  return logfallBoot.engine;
}

/** @param {Uint8Array<ArrayBuffer>} packed @returns {Promise<ArrayBuffer>} */
async function gunzip(packed) {
  const stream = new Response(packed).body?.pipeThrough(new DecompressionStream("gzip"));
  try {
    return await new Response(stream).arrayBuffer();
  } catch (cause) {
    throw new Error("its WebAssembly is cut short or damaged", { cause });
  }
}

/** @returns {Promise<void>} */
async function start() {
  const packed = await packedEngine();
  const module = await WebAssembly.compile(await gunzip(packed));
  const data = document.getElementById("report-data");
  logfallBoot.report = data ? new Blob([data.textContent ?? ""]) : undefined;
  data?.remove();
  logfallBoot.page = `<!doctype html>\n${document.documentElement.outerHTML}\n`;

  const source = URL.createObjectURL(
    new Blob([`(${worker})(${bindings})`], { type: "text/javascript" }),
  );
  logfallBoot.spawn = () => {
    const spawned = new Worker(source);
    spawned.postMessage(module);
    return spawned;
  };
  await bindings()({ module_or_path: module });
}

start().catch((error) => {
  const message = document.createElement("p");
  message.className = "startup";
  message.textContent =
    `logfall could not start (${error}). It needs a current browser. ` +
    "To open it from a disk rather than a server, use the file logfall.html.";
  document.body.prepend(message);
});
