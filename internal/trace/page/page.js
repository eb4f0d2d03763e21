// The script of a trace's page. Text from the trace goes only into text nodes.

/** @typedef {{text: string, tone: string}} Tag */
/** @typedef {{form: string, label: string, text: string}} Part */
/** @typedef {{time: number, agent: number, step: number, sort: string, label: string, title: string, open: number, tags?: Tag[], parts?: Part[]}} Row */
/** @typedef {{place: string, message: string, agent: number, opened: number, fixed: number, steps: number, told: boolean}} Squiggle */
/** @typedef {{path: string, reason: string}} Gap */
/** @typedef {{value: string, name: string, tone: string}} Figure */
/** @typedef {{title: string, about: string[], figures: Figure[], agents: string[], rows: Row[], squiggles: Squiggle[], unchecked: Gap[]}} Data */

/**
 * @template {Element} T
 * @param {string} id
 * @param {new () => T} type
 */
function find(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof type)) throw new Error(`the page has no #${id}`);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

/**
 * @template {HTMLElement} T
 * @param {T} element
 * @param {string} tone
 */
function toned(element, tone) {
  element.dataset.tone = tone;
  return element;
}

/** @type {Data} */
const data = JSON.parse(find("data", HTMLScriptElement).text);
const { rows } = data;
const search = find("search", HTMLInputElement);
const agentFilter = find("agent", HTMLSelectElement);
const sortFilter = find("sort", HTMLSelectElement);
const unfixed = find("unfixed", HTMLInputElement);
const chart = find("chart", SVGSVGElement);

const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });
/** @param {number} n @param {string} noun */
const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
/** @param {Row} row */
const isProblem = (row) => row.tags?.some((tag) => tag.tone === "bad" || tag.tone === "warn") ?? false;

// Where each row lies along the session, from 0 to 1. A long pause would squeeze all else together, so it is shortened.
const longestPause = 60_000;
const along = (() => {
  let sum = 0;
  const sums = rows.map((row, i) => (sum += i && Math.min(Math.max(row.time - rows[i - 1].time, 1), longestPause)));
  return sums.map((part) => part / (sum || 1));
})();

// The head of the page.

function showHead() {
  document.title = `${data.title} · squiggle trace`;
  find("title", HTMLElement).textContent = data.title;
  const began = rows.slice(0, 1).map((row) => new Date(row.time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" }));
  find("about", HTMLElement).textContent = [...began, ...data.about].join(" · ");
  for (const figure of data.figures) {
    find("figures", HTMLElement).append(toned(make("div", "", make("dt", "", figure.name), make("dd", "", figure.value)), figure.tone));
  }
  data.agents.forEach((name, i) => agentFilter.add(new Option(name, String(i))));
  agentFilter.hidden = data.agents.length === 1;
}

find("theme", HTMLButtonElement).addEventListener("click", () => {
  const { dataset } = document.documentElement;
  const dark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = dark ? "light" : "dark";
});

// Long lists.

const chunkSize = 100;

/** A list whose elements are made a chunk at a time, as they come near the view. */
class LongList {
  /** @param {HTMLElement} box @param {(index: number) => HTMLElement} create @param {number} height of one element, about */
  constructor(box, create, height) {
    this.box = box;
    this.create = create;
    this.height = height;
    /** Those made so far, by index. They are kept, so that an open row stays open. @type {HTMLElement[]} */
    this.elements = [];
    /** The indexes that pass the filters. @type {number[]} */
    this.shown = [];
    /** @type {Element[]} */
    this.chunks = [];
    this.observer = new IntersectionObserver((entries) => {
      for (const entry of entries) if (entry.isIntersecting) this.fill(this.chunks.indexOf(entry.target));
    }, { rootMargin: "1000px" });
  }

  /** @param {number[]} indexes @param {string} none what to say if there are none */
  show(indexes, none) {
    this.observer.disconnect();
    this.shown = indexes;
    this.chunks = Array.from({ length: Math.ceil(indexes.length / chunkSize) }, (_, n) => {
      const chunk = make("div", "chunk");
      chunk.style.setProperty("--height", `${Math.min(chunkSize, indexes.length - n * chunkSize) * this.height}px`);
      this.observer.observe(chunk);
      return chunk;
    });
    this.box.replaceChildren(...(indexes.length ? this.chunks : [make("p", "empty", none)]));
    this.fill(0);
  }

  /** @param {number} n */
  fill(n) {
    if (!this.chunks[n] || this.chunks[n].firstChild) return;
    const indexes = this.shown.slice(n * chunkSize, (n + 1) * chunkSize);
    this.chunks[n].append(...indexes.map((index) => (this.elements[index] ??= this.create(index))));
  }

  /** Puts the element of a shown index, and those around it, on the page. @param {number} index */
  reach(index) {
    const n = Math.floor(this.shown.indexOf(index) / chunkSize);
    for (const near of [n - 1, n, n + 1]) this.fill(near);
    return this.elements[index];
  }
}

// The timeline.

/** @param {Part} part */
function partElement(part) {
  const text = make("pre", part.form);
  if (part.form !== "diff") text.append(part.text);
  for (const line of part.form === "diff" ? part.text.split("\n") : []) {
    text.appendChild(make("span", "", line)).dataset.line = line[0];
  }
  return make("div", "", make("h3", "", part.label), part.text && text);
}

/** @param {number} index */
function rowElement(index) {
  const row = rows[index];
  const summary = make("summary", "", make("span", "time", clock.format(row.time)), make("span", "step", row.step ? String(row.step) : ""));
  if (row.agent) summary.append(make("span", "agent", data.agents[row.agent]));
  summary.append(make("span", "label", row.label), make("span", "title", row.title));
  for (const tag of row.tags ?? []) summary.append(toned(make("span", "tag", tag.text), tag.tone));
  summary.addEventListener("focus", () => pointAt(index));
  const element = make("details", row.parts ? "row" : "row bare", summary);
  element.dataset.sort = row.sort;
  element.dataset.index = String(index);
  element.addEventListener("toggle", () => addParts(element, row));
  return element;
}

/** Most rows are never opened, so their parts are made only then. @param {HTMLElement} element @param {Row} row */
function addParts(element, row) {
  if (!row.parts || element.childElementCount > 1) return;
  const parts = element.appendChild(make("div", "parts"));
  for (const part of row.parts) parts.append(partElement(part));
}

const timeline = new LongList(find("rows", HTMLElement), rowElement, 33);
/** The index of the row that the chart points at. */
let current = 0;
/** @type {string[]} */
const searchable = [];

/** @param {Row} row @param {number} index */
function passes(row, index) {
  const sort = sortFilter.value;
  if (agentFilter.value && row.agent !== Number(agentFilter.value)) return false;
  if (sort && row.sort !== sort && !row.parts?.some((part) => part.form === sort) && !(sort === "problem" && isProblem(row))) return false;
  if (!search.value) return true;
  const texts = () => [row.label, row.title, ...(row.tags ?? []).map((tag) => tag.text), ...(row.parts ?? []).map((part) => `${part.label}\n${part.text}`)];
  return (searchable[index] ??= texts().join("\n").toLowerCase()).includes(search.value.toLowerCase());
}

function showRows() {
  const shown = [...rows.keys()].filter((i) => passes(rows[i], i));
  timeline.show(shown, "No event passes these filters.");
  const all = count(rows.length, "event");
  find("count", HTMLElement).textContent = shown.length === rows.length ? all : `${shown.length.toLocaleString("en")} of ${all}`;
}

/** @param {number | undefined} index @param {boolean} open */
function goTo(index, open) {
  if (index === undefined || !rows[index]) return;
  if (!timeline.shown.includes(index)) {
    search.value = agentFilter.value = sortFilter.value = "";
    filter();
  }
  const element = timeline.reach(index);
  const summary = element.querySelector("summary");
  if (open) {
    element.setAttribute("open", "");
    addParts(element, rows[index]);
  }
  summary?.focus({ preventScroll: true });
  summary?.scrollIntoView({ block: open ? "start" : "nearest" });
  pointAt(index);
}

// The squiggles.

/** @param {string} verb @param {number} index */
function link(verb, index) {
  const row = rows[index];
  const button = make("button", "", row.step ? `${verb} in step ${row.step}` : `${verb} at ${clock.format(row.time)}`);
  button.addEventListener("click", () => goTo(index, true));
  return button;
}

/** @param {number} index */
function squiggleElement(index) {
  const s = data.squiggles[index];
  const fixed = s.fixed >= 0;
  const bar = make("div", "");
  bar.style.left = `${along[s.opened] * 99}%`;
  bar.style.width = `${((fixed ? along[s.fixed] : 1) - along[s.opened]) * 100}%`;
  const course = make("div", "course", link("opened", s.opened));
  if (fixed) course.append("→", link("fixed", s.fixed));
  course.append(make("b", "", fixed ? count(s.steps, "step") : "left open"));
  const message = make("p", "", s.told ? s.message : `${s.message} (the model was not told)`);
  return toned(make("article", "", make("code", "", s.place), message, make("div", "span", bar), course), fixed ? "good" : "bad");
}

const squiggles = new LongList(find("squiggles", HTMLElement), squiggleElement, 90);

function showSquiggles() {
  const shown = [...data.squiggles.keys()].filter((i) => {
    const s = data.squiggles[i];
    const isAgents = !agentFilter.value || s.agent === Number(agentFilter.value);
    const isFound = `${s.place} ${s.message}`.toLowerCase().includes(search.value.toLowerCase());
    return isAgents && isFound && !(unfixed.checked && s.fixed >= 0);
  });
  const none = data.unchecked.length ? "None was found, but some changes were not checked." : "No change introduced an error.";
  squiggles.show(shown, data.squiggles.length ? "None passes these filters." : none);
}

find("unchecked", HTMLElement).append(...data.unchecked.map((gap) => make("li", "", "Not checked: ", make("code", "", gap.path), ` (${gap.reason})`)));

function filter() {
  showRows();
  showSquiggles();
}

// The chart: open errors above, and a lane for each agent below.

const plot = { left: 112, right: 20, top: 10, height: 84, lane: 22, lanes: 12 };
const plotWidth = () => Math.max(chart.clientWidth - plot.left - plot.right, 1);
/** @param {number} index */
const xOf = (index) => Math.round(plot.left + along[index] * plotWidth());

/** @param {string} tag @param {Record<string, string | number>} attributes */
function draw(tag, attributes, text = "") {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.textContent = text;
  return chart.appendChild(element);
}

/** The row that is nearest to a place across the chart. @param {number} x */
function rowAt(x) {
  const share = (x - plot.left) / plotWidth();
  return along.reduce((best, at, i) => (Math.abs(at - share) < Math.abs(along[best] - share) ? i : best), 0);
}

/** @param {number} floor */
function drawErrors(floor) {
  const most = rows.reduce((most, row) => Math.max(most, row.open), 1);
  /** @param {number} open */
  const yOf = (open) => floor - (open / most) * plot.height;
  for (const level of most <= 4 ? Array(most + 1).keys() : [0, Math.round(most / 2), most]) {
    draw("path", { class: "grid", d: `M${plot.left} ${yOf(level)}h${plotWidth()}` });
    draw("text", { x: plot.left - 10, y: yOf(level) + 4, "text-anchor": "end" }, String(level));
  }
  // Where many rows fall on a few pixels, the curve follows the highest of them.
  const grain = 4;
  let curve = `M${plot.left} ${floor}`;
  for (let i = 0; i < rows.length; ) {
    const x = xOf(i);
    let peak = 0;
    for (; i < rows.length && xOf(i) < x + grain; i++) peak = Math.max(peak, rows[i].open);
    curve += `H${x}V${yOf(peak)}`;
    if (i < rows.length && xOf(i) >= x + 2 * grain) curve += `h${grain}V${yOf(rows[i - 1].open)}`;
  }
  curve += `H${plot.left + plotWidth()}`;
  draw("path", { class: "area", d: `${curve}V${floor}Z` });
  draw("path", { class: "curve", d: curve });
}

/** Gives the place of the lanes' lower edge. Agents past the last lane share it. @param {number} top */
function drawLanes(top) {
  const names = data.agents.slice(0, plot.lanes);
  if (data.agents.length > plot.lanes) names[plot.lanes - 1] = `${data.agents.length - plot.lanes + 1} others`;
  /** @param {number} agent */
  const yOf = (agent) => top + (Math.min(agent, plot.lanes - 1) + 0.5) * plot.lane;
  names.forEach((name, i) => {
    draw("path", { class: "grid", d: `M${plot.left} ${yOf(i)}h${plotWidth()}` });
    draw("text", { x: plot.left - 10, y: yOf(i) + 4, "text-anchor": "end" }, name);
  });
  for (const sort of ["other", "tool", "command", "edit", "prompt", "problem"]) {
    const marks = rows.map((row, i) => {
      if (sort === "problem") return isProblem(row) ? `M${xOf(i)} ${yOf(row.agent) - 9}v0.1` : "";
      return row.sort === sort ? `M${xOf(i)} ${yOf(row.agent) - 3}v6` : "";
    });
    draw("path", { class: "marks", "data-sort": sort, d: [...new Set(marks)].join("") });
  }
  return top + names.length * plot.lane;
}

function drawChart() {
  chart.replaceChildren();
  if (!rows.length) return;
  drawErrors(plot.top + plot.height);
  const bottom = drawLanes(plot.top + plot.height + 12);
  let free = 0;
  rows.forEach((row, i) => {
    if (xOf(i) < free) return;
    draw("text", { x: Math.min(xOf(i), chart.clientWidth - 34), y: bottom + 14, "text-anchor": "middle" }, clock.format(row.time));
    free = xOf(i) + 140;
  });
  draw("path", { class: "cursor", d: `M0 ${plot.top - 4}V${bottom}` });
  chart.setAttribute("height", String(bottom + 22));
  chart.setAttribute("aria-valuemax", String(rows.length - 1));
  pointAt(current);
}

/** @param {number} index */
function pointAt(index) {
  const row = rows[index];
  if (!row) return;
  current = index;
  const what = `${row.step ? `step ${row.step}: ` : ""}${row.label} ${row.title.slice(0, 60)}`;
  const text = `${clock.format(row.time)} · ${what} · ${count(row.open, "open error")}`;
  find("readout", HTMLElement).textContent = text;
  chart.setAttribute("aria-valuenow", String(index));
  chart.setAttribute("aria-valuetext", text);
  chart.querySelector(".cursor")?.setAttribute("transform", `translate(${xOf(index)})`);
}

/** @param {MouseEvent} event */
const rowUnder = (event) => rowAt(event.clientX - chart.getBoundingClientRect().left);
chart.addEventListener("pointermove", (event) => pointAt(rowUnder(event)));
chart.addEventListener("click", (event) => goTo(rowUnder(event), true));
chart.addEventListener("keydown", (event) => {
  const page = Math.ceil(rows.length / 20);
  const moves = new Map([["ArrowRight", 1], ["ArrowLeft", -1], ["PageUp", page], ["PageDown", -page], ["End", rows.length], ["Home", -rows.length]]);
  const move = moves.get(event.key);
  if (move) pointAt(Math.min(Math.max(current + move, 0), rows.length - 1));
  else if (event.key === "Enter") goTo(current, true);
  else return;
  event.preventDefault();
});

// The keys.

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target instanceof HTMLSelectElement) return;
  const { shown } = timeline;
  const at = Number(document.activeElement?.closest(".row")?.getAttribute("data-index") ?? -1);
  const key = event.target === search ? `search ${event.key}` : event.key;
  if (key === "search Enter") goTo(shown[0], false);
  else if (key === "/") search.select();
  else if (key === "j") goTo(shown.find((i) => i > at), false);
  else if (key === "k") goTo(shown.filter((i) => i < at).pop(), false);
  else if (key === "n") goTo(shown.find((i) => i > at && isProblem(rows[i])), true);
  else if (key === "p") goTo(shown.filter((i) => i < at && isProblem(rows[i])).pop(), true);
  else return;
  event.preventDefault();
});

for (const control of [search, agentFilter, sortFilter]) control.addEventListener("input", filter);
unfixed.addEventListener("input", showSquiggles);
addEventListener("resize", drawChart);
showHead();
filter();
drawChart();
