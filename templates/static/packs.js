// Load and decode packed curves. `charts/pack.py` describes the format.

const packPromises = new Map();
const packs = new Map();
const awaitedScripts = new Map();

// `fetch` fails on file://, so a site's data files are scripts that call this.
window.runcardPack = (name, text) => awaitedScripts.get(name)(text);

function packText(name) {
  const inline = document.getElementById(`pack:${name}`);
  if (inline) return inline.textContent;
  return new Promise((resolve, reject) => {
    awaitedScripts.set(name, resolve);
    const script = document.createElement("script");
    script.src = `data/${name}.js`;
    script.onerror = () => reject(new Error(`data/${name}.js is missing`));
    document.head.append(script);
  });
}

async function inflate(text) {
  const bytes = Uint8Array.fromBase64?.(text) ?? Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
  const stream = new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

function decodePack(bytes) {
  const start = bytes.indexOf(10) + 1;
  const index = JSON.parse(new TextDecoder().decode(bytes.subarray(0, start)));
  const array = ([offset, length, width]) => {
    const joined = new Uint8Array(length * width);
    for (let plane = 0, from = start + offset; plane < width; plane++) {
      for (let i = 0; i < length; i++) joined[i * width + plane] = bytes[from++];
    }
    return width === 4 ? new Float32Array(joined.buffer) : new Float64Array(joined.buffer);
  };
  const listed = new Map(index.curves.map((curve) => [curve.key, curve]));
  const decode = (curve) => ({
    ...curve,
    raw: curve.raw.map(array),
    smooth: curve.smooth.map((points) => points.map(array)),
    gaps: curve.gaps ? array(curve.gaps) : [],
    band: curve.band?.map(array),
  });
  return {
    curve: (key) => listed.has(key) && (listed.get(key).decoded ??= decode(listed.get(key))),
    axes: new Map(Object.entries(index.axes).map(([name, points]) => [name, points.map(array)])),
  };
}

function loadPack(name) {
  if (!packPromises.has(name)) {
    const loading = Promise.resolve(packText(name)).then(inflate);
    packPromises.set(name, loading.then((bytes) => packs.set(name, decodePack(bytes))));
  }
  return packPromises.get(name);
}
