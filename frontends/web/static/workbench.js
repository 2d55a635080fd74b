// The homebrewer's workbench: the rule file beside its live handout, examples and odds.

import { ask, follow, inTurn, latest } from "./api.js";
import { bar, button, el, fill, tell } from "./dom.js";
import { editor } from "./editor.js";
import { DOCUMENTS, handouts } from "./handouts.js";
import { startNew } from "./home.js";
import { labelled, select } from "./inputs.js";

const PAUSE = 60;

export function workbench(page, file) {
  const [top, banner, problems] = [el("div"), el("div", { role: "alert" }), el("div.problems", { role: "status" })];
  const frame = el("iframe", { title: "The handout", sandbox: "allow-same-origin" });
  const [examples, charts, tabs] = [el("ul.examples"), el("div"), el("div.tabs")];
  const documents = select(DOCUMENTS, null, { onchange: () => preview() });
  const scenarios = select([], null, { onchange: () => weigh() });
  const panes = {
    Handout: el("div.pane.handout", {}, labelled("Document", documents), frame),
    Examples: el("div.pane", {}, examples),
    Odds: el("div.pane", { tabindex: 0 }, labelled("Scenario", scenarios), charts),
  };
  // `saved` is the file as it is on disk; `base` is the version that the text being edited started from.
  const state = { saved: null, base: null, draftKey: null, drafted: false, good: null, uses: [], tab: "Handout", failed: 0, timer: 0 };
  const text = editor(() => {
    keepDraft();
    clearTimeout(state.timer);
    state.timer = setTimeout(preview, PAUSE);
  });
  const isDirty = () => state.saved !== null && text.area.value !== state.saved.text;
  page.append(top, el("main.bench", {}, el("div.writing", {}, banner, text.node, problems), el("div.seeing", {}, tabs, Object.values(panes))));

  function keepDraft() {
    if (isDirty()) localStorage.setItem(state.draftKey, JSON.stringify({ text: text.area.value, base: state.base }));
    // A draft that this tab did not write is another tab's.
    else if (state.drafted) localStorage.removeItem(state.draftKey);
    state.drafted = isDirty();
    showTools();
  }

  function showTools() {
    const play = async () => (!isDirty() || (await save())) && startNew("game", file, file);
    const own = !state.saved?.bundled && [el("span.state", {}, isDirty() ? "Not saved" : "Saved"), button("Save", save, { style: "primary", "data-key": "save" })];
    const print = () => handouts({ file, text: text.area.value });
    fill(top, bar(file, own, button("Handouts", print, { "data-key": "print" }), button("New game", play, { "data-key": "play" })));
    fill(tabs, Object.keys(panes).map((name) => {
      const choose = () => ((state.tab = name), showTools(), weigh());
      return button(name === "Examples" && state.failed ? `Examples (${state.failed} failing)` : name, choose, { "aria-pressed": String(name === state.tab), "data-key": name });
    }));
    for (const [name, pane] of Object.entries(panes)) pane.hidden = name !== state.tab;
  }

  function problem(found) {
    const place = found.line ? `${found.here ? "Line" : `${found.file}, line`} ${found.line}: ` : "";
    const words = [el("b", {}, place), `${found.message} ${found.hint}`];
    return found.here ? button(words, () => text.goTo(found), { style: found.severity }) : el(`p.${found.severity}`, {}, words);
  }

  const preview = latest(async (isStale) => {
    const sent = text.area.value;
    const reply = await ask("rules/preview", { file, text: sent, document: documents.value }).catch((mistake) => ({ problems: [{ message: mistake.message, hint: "", severity: "error" }] }));
    const failures = (reply.examples ?? []).flatMap((each) => each.failure ?? []);
    const found = [...reply.problems, ...failures];
    // Once the text has moved on its mistakes are out of date, but its handout may be the last good one.
    if (!isStale()) {
      text.mark(found.filter((each) => each.here).map((each) => each.line));
      fill(problems, found.length ? found.map(problem) : el("p.fine", {}, "No mistakes."));
    }
    if (!reply.html) return;
    Object.assign(state, { good: sent, uses: reply.uses, failed: failures.length });
    showHandout(reply.html);
    const rows = reply.examples.map(({ name, failure }) => el("li", {}, el(failure ? "b.bad" : "b.good", {}, failure ? "Failed" : "Passed"), ` ${name}`, failure && problem(failure)));
    fill(examples, rows.length ? rows : el("li.quiet", {}, 'No examples yet. One starts: example "A first try":'));
    const chosen = scenarios.value;
    fill(scenarios, reply.scenarios.map((name) => el("option", { selected: name === chosen }, name)));
    showTools();
    weigh();
  });

  function showHandout(html) {
    const inside = frame.contentDocument;
    const fresh = new DOMParser().parseFromString(html, "text/html");
    inside.documentElement.lang = "en";
    inside.head.replaceChildren(...fresh.head.querySelectorAll("style, title"));
    inside.body.className = fresh.body.className;
    inside.body.replaceChildren(...fresh.body.querySelector("main").childNodes);
    inside.body.style.cssText = "padding: 1.2em 1.4em; font-size: 15px";
    inside.onclick = (event) => {
      event.preventDefault();
      inside.getElementById(event.target.closest("a")?.getAttribute("href").slice(1))?.scrollIntoView();
    };
  }

  const weigh = latest(inTurn("chart", async (isStale) => {
    if (!page.isConnected || state.tab !== "Odds" || state.good === null) return;
    if (!scenarios.value) return fill(charts, el("p.quiet", {}, 'No scenarios yet. One starts: scenario "A long week":'));
    charts.setAttribute("aria-busy", "true");
    const reply = await ask("rules/chart", { file, text: state.good, scenario: scenarios.value }).catch((mistake) => ({ charts: [], notes: [mistake.message] }));
    if (isStale()) return;
    charts.removeAttribute("aria-busy");
    fill(charts, reply.charts.map(chart), reply.notes.map((note) => el("p.quiet", {}, note)));
  }));

  async function save() {
    const sent = text.area.value;
    try {
      const { version } = await ask("rules/save", { file, text: sent, version: state.base });
      Object.assign(state, { base: version, saved: { text: sent, version } });
      fill(banner);
      keepDraft();
      return true;
    } catch (mistake) {
      return mistake.status === 409 ? void (await reread()) : tell(mistake.message);
    }
  }

  function take(saved) {
    Object.assign(state, { saved, base: saved.version });
    text.set(saved.text);
    fill(banner);
    keepDraft();
    preview();
  }

  async function reread() {
    const saved = await ask("rules/open", { file });
    if (!isDirty() || saved.text === text.area.value) return take(saved);
    state.saved = saved;
    if (saved.version === state.base) return;
    const keepMine = () => ((state.base = saved.version), save());
    fill(banner, el("div.banner", {}, "This file has been changed elsewhere, and you have unsaved text.", button("Load theirs", () => take(saved)), button("Keep mine", keepMine)));
  }

  async function start() {
    const saved = await ask("rules/open", { file });
    Object.assign(state, { saved, base: saved.version, draftKey: `draft of ${saved.path}` });
    const draft = !saved.bundled && JSON.parse(localStorage.getItem(state.draftKey));
    text.set(draft ? draft.text : saved.text);
    if (draft) Object.assign(state, { base: draft.base, drafted: true });
    if (saved.bundled) {
      const vary = () => document.querySelector("dialog") || startNew("rules", file, file);
      text.area.readOnly = true;
      text.area.addEventListener("keydown", (event) => /^(.|Enter|Backspace|Delete)$/.test(event.key) && !event.ctrlKey && !event.metaKey && (event.preventDefault(), vary()));
      fill(banner, el("div.banner", {}, "These rules come with Retinue. Editing them starts a variant of your own.", button("Start a variant", vary)));
    } else if (draft) await reread();
    showTools();
    preview();
  }

  const onKey = (event) => (event.ctrlKey || event.metaKey) && event.key === "s" && (event.preventDefault(), state.saved?.bundled || save());
  addEventListener("keydown", onKey);
  // Another tab may have left its own draft since this one was typed in.
  const keepOwnDraft = () => isDirty() && keepDraft();
  addEventListener("pagehide", keepOwnDraft);
  showTools();
  start().catch((mistake) => tell(mistake.message));
  const stop = follow(
    () => ({ file, uses: state.uses }),
    (version, othersChanged) => (state.saved && version !== state.saved.version ? reread() : othersChanged && preview()),
  );
  return () => (stop(), keepOwnDraft(), removeEventListener("keydown", onKey), removeEventListener("pagehide", keepOwnDraft));
}

function chart({ title, bars, series }) {
  const legend = series.map((name, at) => el("span.legend", {}, el(`i.series${at}`), name));
  const rows = bars.map(({ label, lengths, values }) => [
    el("span", {}, label),
    el("span", {}, lengths.map((length, at) => el("span.measured", {}, el(`i.series${at}`, { style: `width: ${72 * length}%` }), values[at]))),
  ]);
  return el("figure.chart", {}, el("figcaption", {}, el("b", {}, title), legend), el("div.bars", {}, rows));
}
