// The dialog for downloading any handout.

import { download } from "./api.js";
import { dialog, el } from "./dom.js";
import { labelled, select, tick } from "./inputs.js";

export const DOCUMENTS = [["reference", "Reference"], ["screen", "GM's screen"], ["cards", "Cards"], ["sheet", "Sheet"], ["changes", "Changes from the parent"]];
const FORMATS = { pdf: ["PDF", "pdf"], html: ["HTML", "html"], png: ["PNG of the first page", "png"], markdown: ["Markdown", "md"], homebrewery: ["Homebrewery", "brew.md"] };

export function handouts(source, members = []) {
  const choices = {
    document: ["Document", select(DOCUMENTS)],
    only: members.length && ["Sheet for", select([["", "Everyone"], ...members])],
    format: ["Format", select(Object.entries(FORMATS).map(([key, [text]]) => [key, text]))],
    paper: ["Paper", select([["a4", "A4"], ["letter", "Letter"]])],
    theme: ["Colours", select([["red", "Red"], ["green", "Green"], ["blue", "Blue"], ["ink", "Ink saver"]])],
  };
  const shown = Object.entries(choices).filter(([, choice]) => choice);
  const [large, gm] = [tick("Large print"), tick("Include the GM's notes")];
  const body = el("div.form", {}, shown.map(([, choice]) => labelled(...choice)), large.node, gm.node);
  const { go } = dialog("Download a handout", body, "Download", async () => {
    const chosen = Object.fromEntries(shown.map(([key, [, node]]) => [key, node.value || null]));
    const name = `${source.file.split("/").pop().replace(/\.\w+$/, "")}-${chosen.document}.${FORMATS[chosen.format][1]}`;
    go.textContent = "Printing…";
    await download("handout", { ...source, ...chosen, large: large.box.checked, gm: gm.box.checked }, name).finally(() => (go.textContent = "Download"));
    return true;
  });
}
