// The map: a cell for each form, shared out among the outcomes of its items.

const MOST_CELLS = 3072;
const byForm = (items) => groupBy(items, (item) => item.form);

/** Whoever opens a cell wants to see what went wrong, so failures come first. */
function failuresFirst(items) {
  const success = (item) => (item.outcome === "missing" ? 2 : Number(!item.fault));
  return items.toSorted((a, b) => success(a) - success(b));
}

function formCell(items) {
  if (!items) return html("span", { class: "cell" });
  const { form, group, set } = items[0];
  const groups = groupBy(items, (item) => item.outcome);
  const present = Object.keys(set.outcomes).filter((outcome) => groups.has(outcome));
  const counts = present.map((outcome) => `${set.outcomes[outcome]}: ${groups.get(outcome).length}`);
  const title = `${formName(items[0])}, ${group}. ${counts.join("; ")}`;
  const shares = present.map((outcome) => {
    const share = swatch(set, outcome);
    share.style.flexGrow = groups.get(outcome).length;
    return share;
  });
  const open = () => go({ item: failuresFirst(items)[0].id, cell: form });
  const classes = group === set.rarer ? "cell clash" : "cell";
  return button({ class: classes, title, "aria-label": title, "data-form": form, tabindex: -1 }, open, shares);
}

function mapPanel(title, layout, cells) {
  const grid = html("div", { class: `grid ${layout}`, role: "group", "aria-label": title || "Map" }, cells);
  grid.querySelector("button")?.setAttribute("tabindex", 0);
  grid.addEventListener("keydown", (event) => moveFocus(grid, event));
  return html("div", {}, title && html("h3", {}, title), grid);
}

/** A panel is one stop for the Tab key. The arrow keys move within it, past cells that are filtered out. */
function moveFocus(grid, event) {
  const cells = [...grid.querySelectorAll(".cell")];
  const columns = cells.filter((cell) => cell.offsetTop === cells[0].offsetTop).length;
  const stride = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[event.key];
  if (!stride) return;
  event.preventDefault();
  let place = cells.indexOf(event.target) + stride;
  while (cells[place]?.tagName === "SPAN") place += stride;
  if (!cells[place]) return;
  for (const stop of grid.querySelectorAll('[tabindex="0"]')) stop.tabIndex = -1;
  cells[place].tabIndex = 0;
  cells[place].focus();
}

/** The task gives each form a panel, a row and a column. */
function gridPanels(shown, firsts) {
  const heading = (text) => html("span", { class: "heading", "aria-hidden": true }, text);
  const [panels, rows, columns] = [0, 1, 2].map((part) => inOrder(firsts.map((item) => item.place[part])));
  const forms = new Map(firsts.map((item) => [JSON.stringify(item.place), item.form]));
  byId("map").style.setProperty("--columns", columns.length);
  return panels.map((panel) => {
    const cell = (row, column) => formCell(shown.get(forms.get(JSON.stringify([panel, row, column]))));
    const lines = rows.map((row) => [heading(row), columns.map((column) => cell(row, column))]);
    return mapPanel(panel, "placed", [heading(""), columns.map(heading), lines]);
  });
}

function listPanels(shown, firsts, scale) {
  const [tag, unit] = scale ?? [];
  const sizes = groupBy(firsts.slice(0, MOST_CELLS), (item) => item.tags[tag] ?? "");
  return inOrder(sizes.keys()).map((size) => {
    const group = sizes.get(size).sort((a, b) => a.group.localeCompare(b.group));
    return mapPanel(size && `${size} ${unit}`, "flowing", group.map(({ form }) => formCell(shown.get(form))));
  });
}

function drawMap({ set, items }, matching) {
  const [shown, every] = [byForm(matching), byForm(items)];
  // Cells keep their places under a filter, unless there are too many for all to have one.
  const firsts = [...(every.size > MOST_CELLS ? shown : every).values()].map((group) => group[0]);
  const placed = every.size <= MOST_CELLS && firsts.every((item) => item.place);
  const note = placed ? set.mapMeans : "A cell is one problem.";
  const cut = firsts.length > MOST_CELLS ? ` Only the first ${MOST_CELLS} have a cell; the list has them all.` : "";
  byId("map-note").textContent = `${note} Each cell is shared among its items. Choose one to open them.${cut}`;
  replace(
    byId("map-key"),
    Object.entries(set.outcomes).map(([outcome, name]) => html("li", {}, swatch(set, outcome), name)),
    set.rarer && html("li", {}, html("i", { class: "swatch clash" }), `The true answer is “${set.rarer}”`),
  );
  replace(byId("map"), placed ? gridPanels(shown, firsts) : listPanels(shown, firsts, set.scale));
}
