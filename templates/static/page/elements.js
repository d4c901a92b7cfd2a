// @ts-check
// Elements. Text from logs only ever enters the page as text nodes.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} [className]
 * @param {(Node | string)[]} children
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/**
 * A short stroke that looks as the line does on its chart.
 * @param {{colour: string, dash?: number[], faint?: boolean}} line
 */
function swatch({ colour, dash = [], faint = false }) {
  const namespace = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(namespace, "svg");
  const path = svg.appendChild(document.createElementNS(namespace, "path"));
  svg.setAttribute("class", "swatch");
  svg.setAttribute("aria-hidden", "true");
  path.setAttribute("d", "M0 4H22");
  path.setAttribute("stroke", "currentColor");
  path.style.color = colour === "currentColor" ? "var(--ink)" : colour;
  if (faint) {
    path.classList.add("raw");
  } else {
    path.setAttribute("stroke-width", "2");
    path.setAttribute("stroke-dasharray", dash.join(" "));
  }
  return svg;
}

/** @param {string} id */
function fromTemplate(id) {
  const template = /** @type {HTMLTemplateElement} */ (document.getElementById(id));
  return /** @type {DocumentFragment} */ (template.content.cloneNode(true));
}
