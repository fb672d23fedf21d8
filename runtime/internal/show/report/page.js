"use strict";
// Whatever comes from the run is only ever appended as text, or drawn.

const $ = (id) => document.getElementById(id);
const data = JSON.parse($("data").textContent);
const spans = data.spans.map(([host, step, state, start, took, failure, diff, straggler]) => ({
  host: data.hosts[host], step: data.steps[step], state: data.texts[state],
  start, took, end: start + took, failure: data.texts[failure], diff: data.texts[diff], straggler: straggler === 1,
}));
const decisions = data.decisions.map((d) => ({ ...d, hosts: d.hosts.map((host) => data.hosts[host]) }));
const states = ["ok", "changed", "skipped", "ignored", "rescued", "failed", "unreachable"];
const isBad = (span) => span.state === "failed" || span.state === "unreachable";
const form = $("filters");
const canvas = $("chart");

function element(tag, className, ...children) {
  const e = document.createElement(tag);
  if (className) e.className = className;
  for (const child of children) e.append(child);
  return e;
}

function groupBy(items, key) {
  const groups = new Map();
  for (const item of items) {
    const k = key(item);
    if (!groups.has(k)) groups.set(k, []);
    groups.get(k).push(item);
  }
  return groups;
}

function duration(ms) {
  if (ms < 1000) return `${+ms.toFixed(ms < 10 ? 2 : 0)} ms`;
  return ms < 120000 ? `${+(ms / 1000).toFixed(2)} s` : `${Math.floor(ms / 60000)} min ${Math.floor(ms / 1000) % 60} s`;
}

const plural = (n, noun) => `${n} ${noun}${n === 1 ? "" : "s"}`;
const slowest = (some) => some.reduce((a, b) => (b.took > a.took ? b : a));

// What the filters leave: the spans, a row for each host, and the time in view.
let view;

function applyFilters() {
  const f = Object.fromEntries(new FormData(form));
  const host = f.host.toLowerCase(), task = f.task.toLowerCase();
  const exact = data.hosts.includes(f.host);
  const named = (name) => (exact ? name === f.host : name.toLowerCase().includes(host));
  const inPlay = (play) => f.play === "" || play === +f.play;
  const shown = spans.filter((s) => named(s.host) && s.step.name.toLowerCase().includes(task) && inPlay(s.step.play) &&
    (f.state === "" || f.state === s.state || (f.state === "straggler" && s.straggler)));

  const byHost = groupBy(shown, (s) => s.host);
  const rows = data.hosts.filter((name) => byHost.has(name) || (named(name) && !f.task && !f.state && !f.play))
    .map((name) => ({ name, spans: byHost.get(name) ?? [] }));
  if (f.order === "slow") {
    for (const row of rows) row.work = row.spans.reduce((sum, s) => sum + s.took, 0);
    rows.sort((a, b) => b.work - a.work);
  }
  const made = decisions.filter((d) => inPlay(d.play) && (d.hosts.length === 0 || d.hosts.some(named)));
  const drawn = f.task || f.state ? [] : made.filter((d) => d.drawn);
  const stretches = [...shown, ...drawn.map((d) => ({ start: d.at, end: d.at }))];
  const from = stretches.reduce((t, s) => Math.min(t, s.start), stretches[0]?.start ?? 0);
  const to = stretches.reduce((t, s) => Math.max(t, s.end), from + 1);
  view = { rows, from, to, decisions: drawn, barriers: data.barriers.filter((b) => inPlay(b.play)) };

  $("count").textContent = `${plural(shown.length, "result")} on ${plural(rows.length, "host")}.`;
  drawLegend(shown);
  drawChart();
  listTexts($("failures"), "Failures", shown.filter((s) => s.failure), (s) => s.failure, (text) => [text]);
  listDecisions(made);
  listStragglers(shown);
  listTasks(shown);
  listTexts($("diffs"), "Diffs", shown.filter((s) => s.diff), (s) => s.diff, diffLines);
}

// The chart.

const axis = decisions.length ? 38 : 22, gutter = 150, margin = 12;
const rowHeight = () => Math.min(22, Math.max(400 / view.rows.length, Math.min(1, 1000 / view.rows.length)));
const plotWidth = () => canvas.clientWidth - gutter - margin;
const xOf = (time, width) => gutter + ((time - view.from) / (view.to - view.from)) * width;
const timeOf = (x) => view.from + ((x - gutter) / plotWidth()) * (view.to - view.from);

function drawLegend(shown) {
  const counts = groupBy(shown, (s) => s.state).set("straggler", shown.filter((s) => s.straggler)).set("barrier", view.barriers).set("decision", view.decisions);
  $("legend").replaceChildren(...[...states, "straggler", "barrier", "decision"].filter((name) => counts.get(name)?.length).map((name) => {
    const swatch = element("i", name);
    swatch.style.background = `var(--${name})`;
    return element("span", "", swatch, `${name} ${counts.get(name).length}`);
  }));
}

function drawChart() {
  const height = axis + Math.ceil(view.rows.length * rowHeight()) + 4;
  canvas.style.height = `${height}px`;
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "11px system-ui, sans-serif";
  pen.textBaseline = "middle";
  const style = getComputedStyle(canvas);
  const use = (name) => { pen.fillStyle = style.getPropertyValue(`--${name}`); };
  const width = plotWidth(), row = rowHeight();

  drawLabels(pen, use, width, row);
  drawDecisions(pen, use, width, height);
  pen.beginPath();
  pen.rect(gutter, axis - 2, width + margin, height);
  pen.clip();

  // What is rare is drawn last, and thick enough to be seen among a thousand hosts.
  const layer = (colour, least, wanted) => {
    use(colour);
    const tall = Math.max(least, row > 4 ? row - 2 : row);
    view.rows.forEach((r, i) => {
      for (const s of r.spans) {
        if (s.end < view.from || s.start > view.to || !wanted(s)) continue;
        const left = xOf(s.start, width);
        pen.fillRect(left, axis + i * row + (row - tall) / 2, Math.max(least, xOf(s.end, width) - left - 1), tall);
      }
    });
  };
  for (const state of ["skipped", "ok", "changed"]) layer(state, 1, (s) => s.state === state);
  use("barrier");
  let last = -Infinity;
  for (const barrier of view.barriers) {
    const x = Math.round(xOf(barrier.at, width));
    if (x - last < 4) continue; // a crowd of them would hide the tasks
    pen.fillRect(x, axis - 2, 1, height);
    last = x;
  }
  for (const state of ["ignored", "rescued"]) layer(state, 2, (s) => s.state === state);
  layer("straggler", 3, (s) => s.straggler);
  for (const state of ["failed", "unreachable"]) layer(state, 4, (s) => s.state === state);
  if (row < 12) nameStragglers(pen, use, width, row);
}

// Each is a line, under its kind where there is room for that.
function drawDecisions(pen, use, width, height) {
  pen.save();
  use("decision");
  pen.textAlign = "left";
  let lastLine = -Infinity, lastLabel = -Infinity;
  for (const d of view.decisions) {
    const x = Math.round(xOf(d.at, width));
    if (d.at < view.from || d.at > view.to || Math.abs(x - lastLine) < 4) continue;
    pen.fillRect(x, axis - 6, 1, height);
    lastLine = x;
    const wide = pen.measureText(d.kind).width, left = Math.min(x, gutter + width + margin - wide);
    if (left < lastLabel) continue;
    pen.fillText(d.kind, left, axis - 12);
    lastLabel = left + wide + 6;
  }
  pen.restore();
}

// Among thin rows, the name at the side of a bar may be a neighbour's.
function nameStragglers(pen, use, width, row) {
  use("straggler");
  let last = -Infinity;
  view.rows.forEach((r, i) => {
    const y = axis + (i + 0.5) * row + 9;
    const long = r.spans.find((s) => s.straggler && xOf(s.end, width) - xOf(s.start, width) > pen.measureText(r.name).width);
    if (!long || y - last < 12) return;
    pen.fillText(r.name, xOf(long.end, width) - 4, y);
    last = y;
  });
}

function drawLabels(pen, use, width, row) {
  use("faint");
  const rough = ((view.to - view.from) * 110) / Math.max(width, 110);
  const unit = 10 ** Math.floor(Math.log10(rough));
  const tick = unit * [1, 2, 5, 10].find((n) => n * unit >= rough);
  pen.textAlign = "center";
  for (let n = Math.ceil(view.from / tick); n * tick <= view.to; n++) {
    const x = xOf(n * tick, width);
    if (x < gutter + width - 16) pen.fillText(`${+((n * tick) / 1000).toPrecision(10)} s`, x, 7);
    pen.fillRect(x, 14, 1, 4);
  }
  // Where rows are too thin for all names, those of failures and stragglers come first.
  pen.textAlign = "right";
  const taken = [];
  for (const [colour, wanted] of [["failed", (r) => r.spans.some(isBad)], ["straggler", (r) => r.spans.some((s) => s.straggler)], ["faint", () => true]]) {
    use(colour);
    const apart = colour === "faint" && row < 12 ? 24 : 12;
    view.rows.forEach((r, i) => {
      const y = axis + (i + 0.5) * row;
      if (taken.some((other) => Math.abs(other - y) < apart - 0.01) || !wanted(r)) return;
      taken.push(y);
      pen.fillText(r.name.length > 24 ? `${r.name.slice(0, 23)}…` : r.name, gutter - 8, y, gutter - 10);
    });
  }
}

const rowAt = (event) => view.rows[Math.floor((event.offsetY - axis) / rowHeight())];

function describe(event) {
  const row = rowAt(event);
  const early = timeOf(event.offsetX - 2), late = timeOf(event.offsetX + 2);
  if (!row) return view.decisions.filter((d) => d.at >= early && d.at <= late).slice(0, 5).map((d) => `${d.kind}: ${d.text}`).join("\n");
  const near = row.spans.filter((s) => s.start <= late && s.end >= early);
  if (near.length === 0) return row.name;
  const s = slowest(near);
  return `${row.name}\n${s.step.name}\n${s.state} in ${duration(s.took)}; the median is ${duration(s.step.median)}`;
}

let dragFrom = null;

canvas.addEventListener("pointerdown", (event) => {
  dragFrom = event.offsetX;
  canvas.setPointerCapture(event.pointerId);
});

canvas.addEventListener("pointermove", (event) => {
  const tip = $("tip");
  tip.textContent = dragFrom === null ? describe(event) : duration(Math.abs(timeOf(event.offsetX) - timeOf(dragFrom)));
  tip.hidden = tip.textContent === "";
  const onRight = event.offsetX > canvas.clientWidth / 2;
  tip.style.left = onRight ? "" : `${event.offsetX + 12}px`;
  tip.style.right = onRight ? `${canvas.clientWidth - event.offsetX + 12}px` : "";
  tip.style.top = `${event.offsetY + 12}px`;
});

canvas.addEventListener("pointerleave", () => { $("tip").hidden = true; });
canvas.addEventListener("pointercancel", () => { dragFrom = null; });

canvas.addEventListener("pointerup", (event) => {
  if (dragFrom === null) return;
  const ends = [timeOf(dragFrom), timeOf(event.offsetX)];
  if (Math.abs(event.offsetX - dragFrom) > 5) {
    view.from = Math.min(...ends);
    view.to = Math.max(...ends, view.from + 0.1);
    drawChart();
  } else if (rowAt(event)) {
    form.elements.host.value = rowAt(event).name;
    changed();
  }
  dragFrom = null;
});

// The lists. Each shows a page at a time, so a long one costs nothing until it is read.

const pageSize = 25;

function fill(section, title, holder, items, render) {
  section.replaceChildren();
  if (items.length === 0) return;
  let done = 0;
  const more = element("button", "");
  const next = () => {
    holder.append(...items.slice(done, done += pageSize).map(render));
    more.hidden = done >= items.length;
    more.textContent = `Show more of the ${items.length - done} left`;
  };
  more.addEventListener("click", next);
  next();
  section.append(element("h2", "", title), holder, more);
}

const tableRow = (tag, cells) => element("tr", "", ...cells.map((cell) => element(tag, "", cell)));
const table = (...headings) => element("table", "", tableRow("th", headings));
const taskName = (step) => element("span", "", step.name, " ", element("span", "place", step.place));

// listTexts shows each text once, with all the hosts that have it at the same task.
function listTexts(section, title, some, textOf, lines) {
  const groups = [...groupBy(some, (s) => s.step).values()]
    .flatMap((atStep) => [...groupBy(atStep, (s) => `${s.state} ${textOf(s)}`).values()])
    .sort((a, b) => isBad(b[0]) - isBad(a[0]));
  fill(section, `${title} (${some.length})`, element("div", ""), groups, (group, i) => {
    const [first] = group, hosts = group.map((s) => s.host).sort((a, b) => a.localeCompare(b, "en", { numeric: true })).join(", ");
    const many = group.length > 3;
    const details = element("details", "",
      element("summary", "", taskName(first.step), `: ${first.state} on ${many ? plural(group.length, "host") : hosts}`),
      element("pre", "", ...lines(textOf(first))));
    if (many) details.append(element("pre", "note", hosts));
    details.open = i < 3;
    return details;
  });
}

function diffLines(text) {
  const all = document.createDocumentFragment();
  for (const line of text.trimEnd().split("\n")) all.append(element("span", { "+": "added", "-": "removed" }[line[0]], `${line}\n`));
  return [all];
}

function listDecisions(made) {
  fill($("decisions"), `Decisions (${made.length})`, table("after", "play", "kind", "what", "hosts"), made,
    (d) => tableRow("td", [duration(d.at), data.plays[d.play], d.kind, d.text, d.hosts.join(", ")]));
}

function listStragglers(shown) {
  const late = shown.filter((s) => s.straggler).sort((a, b) => b.took - b.step.median - (a.took - a.step.median));
  fill($("stragglers"), `Stragglers (${late.length})`, table("host", "task", "took", "median"), late,
    (s) => tableRow("td", [s.host, taskName(s.step), duration(s.took), duration(s.step.median)]));
}

function listTasks(shown) {
  const tasks = [...groupBy(shown, (s) => s.step).values()].map((all) => ({ all, worst: slowest(all) })).sort((a, b) => b.worst.took - a.worst.took);
  fill($("tasks"), "Tasks, slowest first", table("task", "play", "outcomes", "median", "longest", "on"), tasks, ({ all, worst }) => {
    const outcomes = [...groupBy(all, (s) => s.state)].map(([state, some]) => `${state} ${some.length}`).join(", ");
    return tableRow("td", [taskName(worst.step), data.plays[worst.step.play], outcomes, duration(worst.step.median), duration(worst.took), worst.host]);
  });
}

// The filters live in the address, so that a view can be linked to.

function changed() {
  history.replaceState(null, "", `#${new URLSearchParams([...new FormData(form)].filter(([, value]) => value))}`);
  applyFilters();
}

function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  for (const field of form.querySelectorAll("[name]")) {
    field.value = given.get(field.name) ?? "";
    if (field.selectedIndex < 0) field.value = "";
  }
  applyFilters();
}

document.title = $("title").textContent = `drover run ${data.id}`;
for (const [name, value] of data.facts) $("facts").append(element("dt", "", name), element("dd", "", value));
for (const state of [...states, "straggler"]) form.elements.state.add(new Option(state));
data.plays.forEach((name, i) => form.elements.play.add(new Option(name, i)));
form.addEventListener("input", changed);
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("reset", () => setTimeout(changed));
addEventListener("hashchange", readAddress);
addEventListener("resize", drawChart);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawChart);
readAddress();
