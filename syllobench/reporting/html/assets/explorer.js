// Chooses a run, filters its items, and lists them.

const LIST_STEP = 20;
const FILTERS = ["outcome", "surface", "fault"];
let chosenRun;
let matching = [];

function loadRun(number) {
  const run = { ...PAGE.runs[number], ...readBlock(`data-run-${number}`) };
  run.set = readBlock(run.items);
  run.items = run.set.items.map((item, place) => {
    const attempts = run.results[place];
    return { ...item, run, set: run.set, attempts, outcome: attempts[0].outcome, fault: attempts[0].fault };
  });
  return run;
}

/** Offers the values that the run has, and keeps the choice if it is still among them. */
function offerChoices(filter) {
  const select = byId(filter);
  const chosen = select.value;
  const groups = groupBy(chosenRun.items, filter);
  groups.delete(undefined);
  const values = filter === "outcome" ? OUTCOMES.filter((outcome) => groups.has(outcome)) : [...groups.keys()];
  const options = values.map((value) => {
    const name = filter === "outcome" ? PAGE.outcomes[value] : clipped(value, 40);
    return html("option", { value }, `${name} (${groups.get(value).length.toLocaleString("en")})`);
  });
  replace(select, html("option", { value: "" }, "Any"), options);
  select.value = groups.has(chosen) ? chosen : "";
}

function chooseRun(number) {
  byId("run").value = number;
  chosenRun = loadRun(number);
  FILTERS.forEach(offerChoices);
  applyFilters();
}

function applyFilters() {
  const wanted = FILTERS.map((filter) => [filter, byId(filter).value]).filter(([, value]) => value);
  const sought = byId("search").value.trim().toLowerCase();
  const found = (item) => [item.id, ...item.terms].some((text) => text.toLowerCase().includes(sought));
  matching = chosenRun.items.filter((item) => wanted.every(([key, value]) => item[key] === value) && found(item));
  const [some, all] = [matching, chosenRun.items].map((items) => items.length.toLocaleString("en"));
  byId("count").textContent = `${some} of ${all} items`;
  drawMap(chosenRun, matching);
  replace(byId("items"));
  listMore();
}

function listMore() {
  const list = byId("items");
  const start = list.children.length;
  const rows = matching.slice(start, start + LIST_STEP).map((item, offset) =>
    button(
      {},
      () => openItem(matching, start + offset),
      html("span", { class: "which" }, html("b", {}, clipped(item.form, 40)), " ", clipped(item.surface, 40)),
      html("span", { class: "said" }, clipped(statementsOf(item).join(" "), 200)),
      outcomeTag(item.outcome),
      html("code", {}, item.fault),
    ),
  );
  list.append(...rows.map((row) => html("li", {}, row)));
  byId("more").hidden = list.children.length === matching.length;
  return rows;
}

function switchTheme() {
  const root = document.documentElement.dataset;
  const dark = root.theme ? root.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.theme = dark ? "light" : "dark";
}

const runsOfModel = groupBy(PAGE.runs, "model");
replace(
  byId("run"),
  PAGE.runs.map(({ model, name }, value) =>
    html("option", { value }, runsOfModel.get(model).length > 1 ? `${model}: ${name}` : model),
  ),
);
byId("run").addEventListener("change", (event) => chooseRun(event.target.value));
for (const filter of [...FILTERS, "search"]) byId(filter).addEventListener("input", applyFilters);
for (const link of document.querySelectorAll("[data-run]")) {
  link.addEventListener("click", () => chooseRun(link.dataset.run));
}
byId("more").addEventListener("click", () => listMore()[0].focus());
byId("theme").addEventListener("click", switchTheme);
chooseRun(0);
