// @ts-check
// Load and decode packed curves. `charts/pack.py` describes the format.

/** @typedef {[offset: number, length: number, width: number]} Stored */

/** @type {Map<string, Promise<unknown>>} */
const packPromises = new Map();
/** Those that have been loaded, by name. */
const packs = new Map();
/** @type {Map<string, (text: string) => void>} */
const awaitedScripts = new Map();

// `fetch` fails on file://, so a site's data files are scripts that call this.
window.runcardPack = (name, text) => awaitedScripts.get(name)?.(text);

/**
 * Only a single file has them.
 * @param {string} name
 */
function inlinePack(name) {
  const holder = document.getElementById(`pack:${name}`);
  return holder instanceof HTMLTemplateElement ? holder.content.textContent : null;
}

/**
 * @param {string} name
 * @returns {Promise<string>}
 */
async function packText(name) {
  const inline = inlinePack(name);
  if (inline) return inline;
  return new Promise((resolve, reject) => {
    awaitedScripts.set(name, resolve);
    const script = document.createElement("script");
    script.src = RUNCARD_DATA[name];
    script.onerror = () => reject(new Error(`${RUNCARD_DATA[name]} is missing. Reload the page`));
    document.head.append(script);
  });
}

/** @param {string} text */
async function inflate(text) {
  // The first is much faster, but only in browsers since 2025.
  const bytes = Uint8Array.fromBase64?.(text) ?? Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
  const deflated = /** @type {ReadableStream} */ (new Response(bytes).body);
  const inflated = deflated.pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(inflated).arrayBuffer());
}

/**
 * All first bytes of the numbers are stored together, then all second bytes, and so on.
 * @param {Uint8Array} body
 * @param {Stored} stored
 */
function storedNumbers(body, [offset, length, width]) {
  const joined = new Uint8Array(length * width);
  for (let plane = 0; plane < width; plane++) {
    const start = offset + plane * length;
    for (let i = 0; i < length; i++) joined[i * width + plane] = body[start + i];
  }
  return width === 4 ? new Float32Array(joined.buffer) : new Float64Array(joined.buffer);
}

/** @param {Uint8Array} bytes */
function decodePack(bytes) {
  const bodyStart = bytes.indexOf("\n".charCodeAt(0)) + 1;
  /** @type {{curves: any[], axes: Record<string, Stored[]>}} */
  const index = JSON.parse(new TextDecoder().decode(bytes.subarray(0, bodyStart)));
  const numbers = (/** @type {Stored} */ stored) => storedNumbers(bytes.subarray(bodyStart), stored);
  const listed = new Map(index.curves.map((entry) => [entry.key, entry]));

  /** @param {string} key */
  function curve(key) {
    const entry = listed.get(key);
    if (!entry) return false;
    entry.decoded ??= {
      ...entry,
      raw: entry.raw.map(numbers),
      smooth: entry.smooth.map((/** @type {Stored[]} */ points) => points.map(numbers)),
      gaps: entry.gaps ? numbers(entry.gaps) : [],
      gapValues: entry.gapValues ? numbers(entry.gapValues) : [],
      band: entry.band?.map(numbers),
    };
    return entry.decoded;
  }

  const axes = new Map(Object.entries(index.axes).map(([name, points]) => [name, points.map(numbers)]));
  return { curve, axes };
}

/** @param {string} name */
function loadPack(name) {
  const loading = packPromises.get(name) ?? packText(name).then(inflate).then((bytes) => packs.set(name, decodePack(bytes)));
  packPromises.set(name, loading);
  return loading;
}
