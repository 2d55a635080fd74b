// Shows the view that the address names.

import { home } from "./home.js";
import { table } from "./table.js";
import { workbench } from "./workbench.js";

let leave = () => {};

function show() {
  leave();
  const [, view, file] = location.hash.split("/");
  const page = document.createElement("div");
  page.className = "page";
  document.body.replaceChildren(page);
  const open = { game: table, rules: workbench }[view];
  leave = (open && file ? open(page, decodeURIComponent(file)) : home(page)) ?? (() => {});
}

addEventListener("hashchange", show);
show();
