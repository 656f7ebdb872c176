// Shows what the address says: a run, its matching items as a map and a list, and perhaps one of them open.

const LIST_STEP = 20;
let chosenRun;
let matching = [];
let drawnFor;

const namedRun = () => PAGE.runs.find(({ name }) => name === state.run);
const wantedRun = () => namedRun() ?? PAGE.runs[0];

async function showState() {
  const about = wantedRun();
  byId("run").value = PAGE.runs.indexOf(about);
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
  // Opening an item leaves the map and the list as they are, so that the focus can go back to them.
  const filters = addressOf({ ...state, run: "", item: "", cell: "" });
  if (drawnFor !== filters) drawMatching();
  drawnFor = filters;

  const stranger = state.run && !namedRun();
  const item = !stranger && chosenRun.items.find(({ id }) => id === state.item);
  const absent = stranger ? `run ${state.run}` : state.item && !item && `item ${state.item}`;
  byId("absent").textContent = absent ? `The address names the ${clipped(absent, 200)}, which is not here.` : "";
  if (!item) return byId("item").close();
  const among = state.cell ? failuresFirst(matching.filter(({ form }) => form === state.cell)) : matching;
  openItem(item, among.includes(item) ? among : [item]);
}

function drawMatching() {
  matching = filtered(chosenRun);
  byId("count").textContent = `${counted(matching.length)} of ${counted(chosenRun.items.length)} items`;
  drawMap(chosenRun, matching);
  replace(byId("items"));
  listMore();
}

function listMore() {
  const list = byId("items");
  const start = list.children.length;
  const rows = matching.slice(start, start + LIST_STEP).map((item) => {
    const kind = [item.surface, ...Object.entries(item.tags).filter(([tag]) => tag === "sample").flat()].join(" ");
    return button(
      {},
      () => go({ item: item.id, cell: "" }),
      html("span", { class: "which" }, html("b", {}, formName(item)), " ", clipped(kind, 40)),
      html("span", { class: "said", dir: "auto" }, clipped(questionOf(item), 200)),
      outcomeTag(item.set, item.outcome),
      html("code", {}, item.fault),
    );
  });
  list.append(...rows.map((row) => html("li", {}, row)));
  byId("more").hidden = list.children.length === matching.length;
  return rows;
}

const runTitle = ({ model, condition }) => (condition ? `${model} (${condition})` : model);
const namesakes = groupBy(PAGE.runs, runTitle);
replace(
  byId("run"),
  PAGE.runs.map((run, value) =>
    html("option", { value }, runTitle(run), namesakes.get(runTitle(run)).length > 1 && `: ${run.name}`),
  ),
);
byId("run").addEventListener("change", (event) => go({ run: PAGE.runs[event.target.value].name }));
byId("search").addEventListener("input", (event) => go({ search: event.target.value }));
byId("more").addEventListener("click", () => listMore()[0].focus());
for (const link of document.querySelectorAll("[data-run]")) {
  link.addEventListener("click", () => {
    state = {};
    go({ run: PAGE.runs[link.dataset.run].name });
  });
}

followAddress().then(() => {
  const arrived = performance.getEntriesByType("navigation")[0]?.type === "navigate";
  if (arrived && state.run) byId("explorer").scrollIntoView();
});
