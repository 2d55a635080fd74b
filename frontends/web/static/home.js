// The first page: this folder's games and rules, and ways to start new ones.

import { ask } from "./api.js";
import { bar, button, dialog, el, fill, tell } from "./dom.js";
import { labelled } from "./inputs.js";

const address = (view, file) => `#/${view}/${encodeURIComponent(file)}`;

export function startNew(sort, rules, title, taken = []) {
  const stem = sort === "game" ? "game" : rules ? "house-rules" : "my-rules";
  let suggested = stem;
  for (let number = 2; taken.some((file) => file.startsWith(`${suggested}.`)); number++) suggested = `${stem}-${number}`;
  const name = el("input", { value: suggested, required: true, autocomplete: "off" });
  const heading = sort === "game" ? `New game of ${title}` : rules ? `New variant of ${title}` : "New rules";
  dialog(heading, labelled("File name", name), "Create", async () => {
    const { file } = await ask("new", { sort, rules, name: name.value });
    location.hash = address(sort, file);
    return true;
  });
  name.select();
}

export function home(page) {
  const main = el("main.home");
  page.append(bar("Games and rules"), main);
  ask("home").then((found) => fill(main, sections(found)), (mistake) => tell(mistake.message));
}

function sections({ folder, games, rulesets, bundled }) {
  const play = (rules, title) => button("New game", () => startNew("game", rules, title, games), { "aria-label": `New game of ${title}` });
  const vary = (rules, title) => button("New variant", () => startNew("rules", rules, title, rulesets), { "aria-label": `New variant of ${title}` });
  const row = (view, file, text, ...tools) => el("li", {}, el("a", { href: address(view, file) }, text), tools);
  const list = (rows, empty) => (rows.length ? el("ul.rows", {}, rows) : el("p.quiet", {}, empty));
  const systems = [...new Set(bundled.map((each) => each.system))];
  return [
    el("p.quiet.wide", {}, `Files in ${folder}`),
    el("section.card", {}, el("h2", {}, "Your games"), list(games.map((file) => row("game", file, file)), "None yet. Start one from any ruleset below.")),
    el(
      "section.card",
      {},
      el("h2", {}, "Your rules"),
      list(rulesets.map((file) => row("rules", file, file, play(file, file))), "None yet. Start a variant below, or write your own."),
      button("New rules from scratch", () => startNew("rules", "", "", rulesets)),
    ),
    systems.map((system) => {
      const rows = bundled.filter((each) => each.system === system).map(({ name, title }) => row("rules", name, title, play(name, title), vary(name, title)));
      return el("section.card.wide", {}, el("h2", {}, system), list(rows));
    }),
  ];
}
