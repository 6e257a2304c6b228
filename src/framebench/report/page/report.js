// Text from a run reaches the page only through textContent and text nodes, never as markup.
"use strict";

const PAGE_SIZE = 10;
const NO_ANSWER = new Set(["unparsed", "truncated", "refused"]);
const runs = [...document.querySelectorAll(".run")];
const byId = (id) => document.getElementById(id);
const blocks = (name) =>
  [...document.querySelectorAll(`script.${name}`)].map((block) => JSON.parse(block.textContent));

function element(name, className, ...children) {
  const node = document.createElement(name);
  if (className) node.className = className;
  node.append(...children.filter((child) => child !== null));
  return node;
}

function readReplies() {
  const causes = new Map();
  for (const { run, task, causes: own } of blocks("causes")) {
    for (const [id, repeat, cause] of own) causes.set(`${run} ${task} ${repeat} ${id}`, cause);
  }
  const found = [];
  for (const { run, frames } of blocks("frames")) {
    for (const frame of frames) {
      for (const [view, task, repeat, outcome, answer, metrics, text, prompt] of frame.replies) {
        const cause = view === "raw" ? causes.get(`${run} ${task} ${repeat} ${frame.id}`) : null;
        found.push({ run, frame, view, task, repeat, outcome, answer, metrics, text, prompt, cause });
      }
    }
  }
  return found;
}

const replies = readReplies();
const FILTERS = {
  run: (reply) => runs[reply.run].dataset.name,
  view: (reply) => reply.view,
  task: (reply) => reply.task,
  outcome: (reply) => reply.outcome,
  cause: (reply) => reply.cause,
  game: (reply) => reply.frame.game,
  maze: (reply) => reply.frame.maze,
  junction: (reply) => reply.frame.junction,
  threat: (reply) => reply.frame.threat,
  twin: (reply) => reply.frame.edit,
};
const selects = new Map();
const search = element("input");
let matches = replies;
let page = 0;

function part(number) {
  return number === null ? "[This part is missing from the run.]" : JSON.parse(byId(`part-${number}`).textContent);
}

function picture(content) {
  const image = element("img");
  image.alt = "A picture sent to the model";
  image.src = `data:image/png;base64,${content.png}`;
  return image;
}

// Worked examples come before the question, so its pictures are the last that were sent.
function pictures(reply) {
  const sent = reply.prompt.map(([, parts]) => parts.map(part).filter((content) => content.png));
  const own = sent.findLast((found) => found.length) ?? [];
  const empty = reply.prompt.length ? "No picture was sent." : "The prompt was not kept.";
  return element("div", "pictures", ...(own.length ? own.map(picture) : [element("p", "empty", empty)]));
}

function prompt(reply) {
  const details = element("details", "", element("summary", "", "The exact prompt"));
  for (const [role, parts] of reply.prompt) {
    details.append(element("p", "note", role));
    for (const content of parts.map(part)) {
      details.append(content.png ? picture(content) : element("pre", "", content));
    }
  }
  return details;
}

function outcomes(moves) {
  const described = moves.map(([action, legal, survives, reward]) => {
    if (!legal) return `${action}: wall`;
    if (survives === false) return `${action}: loses a life`;
    return `${action}: ${reward ? `${reward > 0 ? "+" : ""}${reward} points` : survives ? "survives" : "open"}`;
  });
  return described.join("; ");
}

function card(reply) {
  const { frame } = reply;
  const run = runs[reply.run].dataset;
  const title = element(
    "h4",
    "",
    `${reply.task} under ${reply.view}`,
    element("span", `tag ${NO_ANSWER.has(reply.outcome) ? "no-answer" : reply.outcome}`, reply.outcome),
    reply.cause ? element("span", "tag cause", `likeliest cause: ${reply.cause}`) : null,
    run.complete === "true" ? null : element("span", "tag incomplete", "incomplete run"),
  );
  const about = [
    runs.length > 1 && run.name,
    frame.id,
    frame.junction,
    frame.threat && `threat: ${frame.threat}`,
    frame.edit && `${frame.edit} twin of ${frame.twinOf}`,
    reply.repeat > 0 && `repeat ${reply.repeat + 1}`,
  ];
  const metrics = Object.entries(reply.metrics);
  const rows = [
    [reply.outcome === "error" ? "Error" : "Reply", element("pre", "said", reply.text ?? "")],
    ["Read as", reply.answer ?? "no answer"],
    ["Truth", frame.truths[reply.task]],
    ["Scored", metrics.length > 1 && metrics.map(([name, met]) => (met ? name : `not ${name}`)).join(", ")],
    ["Played out", "valid" in reply.metrics && outcomes(frame.moves)],
  ].filter(([, content]) => content);
  const facts = rows.flatMap(([name, content]) => [element("dt", "", name), element("dd", "", content)]);
  const note = element("p", "note", about.filter(Boolean).join(" \u00b7 "));
  const shown = pictures(reply);
  const node = element("div", "reply", shown, element("div", "", title, note, element("dl", "", ...facts), prompt(reply)));
  shown.addEventListener("click", () => node.classList.toggle("enlarged"));
  return node;
}

function draw() {
  const first = page * PAGE_SIZE;
  const shown = matches.slice(first, first + PAGE_SIZE);
  const count = (number) => number.toLocaleString("en");
  byId("count").textContent = shown.length
    ? `${count(first + 1)}-${count(first + shown.length)} of ${count(matches.length)}`
    : "No reply matches.";
  byId("previous").disabled = page === 0;
  byId("next").disabled = first + PAGE_SIZE >= matches.length;
  byId("replies").replaceChildren(...shown.map(card));
}

function filter() {
  const chosen = [...selects].filter(([, select]) => select.selectedIndex > 0);
  const wanted = chosen.map(([name, select]) => [FILTERS[name], select.value]);
  const words = search.value.trim().toLowerCase();
  const mentions = (reply) =>
    [reply.text, reply.frame.id, reply.frame.twinOf].some((text) => text?.toLowerCase().includes(words));
  matches = replies.filter(
    (reply) => wanted.every(([read, value]) => read(reply) === value) && (!words || mentions(reply)),
  );
  page = 0;
  draw();
}

function addFilters() {
  for (const [name, read] of Object.entries(FILTERS)) {
    const values = new Set(replies.map(read));
    const named = [...values].filter(Boolean).sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
    if (!named.length || values.size < 2) continue;
    const select = element("select", "", new Option("all", ""), ...named.map((value) => new Option(value, value)));
    select.id = `filter-${name}`;
    select.addEventListener("change", filter);
    selects.set(name, select);
    byId("filters").append(element("label", "", name, select));
  }
  Object.assign(search, { id: "search", type: "search", placeholder: "reply text or frame id" });
  search.addEventListener("input", filter);
  byId("filters").append(element("label", "", "search", search));
  for (const [id, step] of [["previous", -1], ["next", 1]]) {
    byId(id).addEventListener("click", () => {
      page += step;
      draw();
    });
  }
  byId("pager").hidden = false;
}

function addTabs() {
  const tabs = [...document.querySelectorAll("#tabs button")];
  const choose = (chosen) =>
    tabs.forEach((tab, number) => {
      tab.setAttribute("aria-pressed", number === chosen);
      runs[number].hidden = number !== chosen;
    });
  tabs.forEach((tab, number) => tab.addEventListener("click", () => choose(number)));
  choose(0);
  if (tabs.length) byId("tabs").hidden = false;
}

addTabs();
addFilters();
draw();
