// Shows what the address says: a run, its matching items as a map and a list, and perhaps one of them open.

const LIST_STEP = 20;
let chosenRun;
let matching = [];
let drawnFor;

const namedRun = () => PAGE.runs.find(({ name }) => name === state.run);
const wantedRun = () => namedRun() ?? PAGE.runs[0];
/** What the Run box offers. Each is one run, or the parts of one profile on a suite. */
const ENTRANTS = [...groupBy(PAGE.runs, (run) => run.entrant).values()];

async function showState({ pasted = false } = {}) {
  const about = wantedRun();
  showRunBoxes(about);
  if (about !== chosenRun?.about) {
    // One run's results never stand under another's name, even while they are unpacked.
    byId("explorer").ariaBusy = true;
    const run = await loadRun(about);
    if (about !== wantedRun()) return;
    chosenRun = { ...run, filters: filtersOf(run) };
    drawnFor = undefined;
    replace(byId("choices"), chosenRun.filters.map(choiceBox));
  }
  byId("explorer").ariaBusy = false;
  if (byId("search").value !== (state.search ?? "")) byId("search").value = state.search ?? "";
  const lacked = lackedBy(chosenRun);
  for (const [key] of lacked) delete state[key];
  if (lacked.length) history.replaceState(history.state, "", addressOf(state));
  // Opening an item leaves the map and the list as they are, so that the focus can go back to them.
  const filters = addressOf({ ...state, run: "", item: "", cell: "" });
  if (drawnFor !== filters) drawMatching();
  drawnFor = filters;

  const stranger = state.run && !namedRun();
  const item = !stranger && chosenRun.items.find(({ id }) => id === state.item);
  const absent = stranger ? `run ${state.run}` : state.item && !item && `item ${state.item}`;
  const dropped = lacked.map(([key, value]) => clipped(`${key.replace(/^tag-/, "")} “${value}”`, 200));
  replace(
    byId("absent"),
    absent && `The address names the ${clipped(absent, 200)}, which is not here. `,
    dropped.map((choice) => `This run has no filter for ${choice}, so that choice was removed. `),
  );
  if (!item) return byId("item").close();
  if (pasted) moveToList(item);
  const among = state.cell ? failuresFirst(matching.filter(({ form }) => form === state.cell)) : matching;
  openItem(item, among.includes(item) ? among : [item]);
}

function showRunBoxes(about) {
  const parts = ENTRANTS.find((runs) => runs.includes(about));
  byId("run").value = ENTRANTS.indexOf(parts);
  byId("part").parentElement.hidden = !about.part;
  replace(byId("part"), parts.map(({ name, part }) => html("option", { value: name }, part)));
  byId("part").value = about.name;
  for (const scores of document.querySelectorAll("[data-run]")) scores.hidden = scores.dataset.run !== about.name;
}

/** An item that an address opens has the list behind it, as if it had been chosen there. */
function moveToList(item) {
  const rows = byId("items").querySelectorAll("button");
  byId("count").scrollIntoView();
  (rows[matching.indexOf(item)] ?? rows[0])?.focus();
}

function drawMatching() {
  matching = filtered(chosenRun);
  showChoices(chosenRun);
  byId("count").textContent = `${counted(matching.length)} of ${counted(chosenRun.items.length)} items`;
  drawMap(chosenRun, matching);
  replace(byId("items"));
  listMore();
}

function listRow(item) {
  const sample = item.tags.sample && `sample ${item.tags.sample}`;
  const kind = [item.surface, item.variation !== "plain" && item.variation, sample].filter(Boolean).join(", ");
  const row = button(
    {},
    () => go({ item: item.id, cell: "" }),
    html("span", { class: "which" }, html("b", {}, formName(item)), " ", clipped(kind, 60)),
    html("span", { class: "said", dir: "auto" }, clipped(excerpt(item), 200)),
    outcomeTag(item.set, item.outcome),
    html("span", { class: "why" }, html("code", {}, item.kind ?? item.fault), " ", afterFeedback(item)),
  );
  for (const part of row.children) markHits(part);
  return row;
}

function listMore() {
  const list = byId("items");
  const rows = matching.slice(list.children.length, list.children.length + LIST_STEP).map(listRow);
  list.append(...rows.map((row) => html("li", {}, row)));
  byId("more").hidden = list.children.length === matching.length;
  return rows;
}

const runTitle = ([{ model, condition }]) => (condition ? `${model} (${condition})` : model);
const namesakes = groupBy(ENTRANTS, runTitle);
replace(
  byId("run"),
  ENTRANTS.map((runs, value) =>
    html("option", { value }, runTitle(runs), namesakes.get(runTitle(runs)).length > 1 && `: ${runs[0].name}`),
  ),
);
byId("run").addEventListener("change", (event) => {
  const parts = ENTRANTS[event.target.value];
  go({ run: (parts.find(({ part }) => part === wantedRun().part) ?? parts[0]).name });
});
byId("part").addEventListener("change", (event) => go({ run: event.target.value }));
byId("search").addEventListener("input", (event) => go({ search: event.target.value }));
byId("more").addEventListener("click", () => listMore()[0].focus());

followAddress().then(() => {
  const arrived = performance.getEntriesByType("navigation")[0]?.type === "navigate";
  if (arrived && location.hash && !byId("item").open) byId("explorer").scrollIntoView();
});
