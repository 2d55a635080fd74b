// A text area laid over a coloured, numbered copy of itself.

import { el } from "./dom.js";

const TOKEN = /(#.*)|(^\s*>.*)|(["“][^"“”]*["”]?)|(\b\d*d(?:\d+|%|F)[\w!]*|\d+k\d+|\d+)|([\p{Lu}\p{Lo}][\p{L}\p{M}\p{N}_]*)|(\p{Ll}[\p{L}\p{N}]*)|(.)/gu;
const SORTS = ["comment", "prose", "text", "number", "term", "word"];

function coloured(line) {
  return [...line.matchAll(TOKEN)].map((match) => {
    const sort = SORTS[match.slice(1).findIndex(Boolean)];
    return sort ? el(`span.${sort}`, {}, match[0]) : match[0];
  });
}

export function editor(changed) {
  const lines = el("div.lines", { "aria-hidden": "true" });
  const area = el("textarea", { "aria-label": "Rule file", spellcheck: "false", autocapitalize: "off", wrap: "off" });
  let shown = [];

  // Only the lines that differ are drawn again, so typing stays quick in a long file.
  function draw() {
    const now = area.value.split("\n");
    let [start, kept] = [0, 0];
    while (start < Math.min(now.length, shown.length) && now[start] === shown[start]) start++;
    while (kept < Math.min(now.length, shown.length) - start && now.at(-1 - kept) === shown.at(-1 - kept)) kept++;
    for (const node of [...lines.children].slice(start, shown.length - kept)) node.remove();
    const fresh = document.createDocumentFragment();
    for (const line of now.slice(start, now.length - kept)) fresh.append(el("div", {}, coloured(line)));
    lines.insertBefore(fresh, lines.children[start] ?? null);
    shown = now;
  }

  area.addEventListener("input", () => (draw(), changed()));
  area.addEventListener("scroll", () => (lines.style.translate = `${-area.scrollLeft}px ${-area.scrollTop}px`));
  area.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing || area.readOnly) return;
    event.preventDefault();
    const line = area.value.slice(0, area.selectionStart).split("\n").pop();
    // execCommand keeps the browser's own undo working.
    document.execCommand("insertText", false, `\n${line.match(/^\s*/)[0]}${line.trimEnd().endsWith(":") ? "  " : ""}`);
  });

  return {
    area,
    node: el("div.editor", {}, lines, area),
    set(text) {
      const [at, top] = [area.selectionStart, area.scrollTop];
      area.value = text;
      area.setSelectionRange(at, at);
      area.scrollTop = top;
      draw();
    },
    mark(numbers) {
      for (const node of lines.querySelectorAll(".wrong")) node.classList.remove("wrong");
      for (const number of numbers) lines.children[number - 1]?.classList.add("wrong");
    },
    goTo({ line, column, length }) {
      const before = shown.slice(0, line - 1).reduce((sum, text) => sum + text.length + 1, 0);
      const start = before + [...(shown[line - 1] ?? "")].slice(0, column - 1).join("").length;
      area.focus();
      area.setSelectionRange(start, start + length);
      area.scrollTop = (lines.children[line - 1]?.offsetTop ?? 0) - area.clientHeight / 2;
    },
  };
}
