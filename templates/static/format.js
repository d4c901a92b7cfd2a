// Elements. Text from logs only ever enters the page as text nodes.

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
