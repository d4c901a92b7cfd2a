// Numbers and elements. Text from logs only ever enters the page as text nodes.

function formatNumber(value, digits = 4) {
  if (!Number.isFinite(value)) return "NaN";
  const size = Math.abs(value);
  if (size !== 0 && (size < 1e-4 || size >= 1e15)) return Number(value.toPrecision(digits)).toExponential();
  if (size >= 1e4) return Math.round(value).toLocaleString("en-US");
  return String(Number(value.toPrecision(digits)));
}

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

function swatch(line) {
  const namespace = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(namespace, "svg");
  const path = svg.appendChild(document.createElementNS(namespace, "path"));
  svg.setAttribute("class", "swatch");
  svg.setAttribute("aria-hidden", "true");
  path.setAttribute("d", "M0 4H22");
  Object.assign(path.style, { stroke: line.colour, strokeWidth: 2, strokeDasharray: (line.dash ?? []).join(" ") });
  if (line.colour === "currentColor") path.style.stroke = "var(--ink)";
  return svg;
}

function fromTemplate(id) {
  return document.getElementById(id).content.cloneNode(true);
}
