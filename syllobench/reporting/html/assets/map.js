// The map: a cell for each form, shared out among the outcomes of its items.

const MOODS = ["A", "E", "I", "O"];
const PREMISES = MOODS.flatMap((major) => MOODS.map((minor) => major + minor));
const OUTCOMES = Object.keys(PAGE.outcomes);
const MOST_CELLS = 3072;

function groupBy(items, key) {
  const groups = new Map();
  for (const item of items) {
    if (!groups.has(item[key])) groups.set(item[key], []);
    groups.get(item[key]).push(item);
  }
  return groups;
}

function formCell(form, items) {
  if (!items) return html("span", { class: "cell" });
  const groups = groupBy(items, "outcome");
  const present = OUTCOMES.filter((outcome) => groups.has(outcome));
  const counts = present.map((outcome) => `${PAGE.outcomes[outcome]}: ${groups.get(outcome).length}`);
  const title = `${clipped(form, 80)}, ${items[0].group}. ${counts.join("; ")}`;
  const shares = present.map((outcome) => {
    const share = html("i", { class: `swatch ${outcome}` });
    share.style.flexGrow = groups.get(outcome).length;
    return share;
  });
  // Whoever opens a cell wants to see what went wrong, so failures come first.
  const success = (item) => ({ right_explained: 1, missing: 2 })[item.outcome] ?? 0;
  const open = () => openItem([...items].sort((a, b) => success(a) - success(b)), 0);
  const classes = items[0].group === items[0].set.rarer ? "cell clash" : "cell";
  return button({ class: classes, title, "aria-label": title, "data-form": form, tabindex: -1 }, open, shares);
}

function mapPanel(title, subtitle, layout, cells) {
  const grid = html("div", { class: `grid ${layout}`, role: "group", "aria-label": title }, cells);
  grid.querySelector("button")?.setAttribute("tabindex", 0);
  grid.addEventListener("keydown", (event) => moveFocus(grid, event));
  return html("div", {}, html("h3", {}, title, html("small", {}, subtitle)), grid);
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

function figurePanels(shown) {
  const heading = (text) => html("span", { class: "heading", "aria-hidden": true }, text);
  return Object.entries(PAGE.figures).map(([figure, terms]) => {
    const rows = MOODS.map((third) => [
      heading(third),
      PREMISES.map((premises) => `${premises}${third}-${figure}`).map((form) => formCell(form, shown.get(form))),
    ]);
    return mapPanel(`Figure ${figure}`, terms, "forms", [heading(""), PREMISES.map(heading), rows]);
  });
}

function listPanels(shown, items) {
  const firsts = items.slice(0, MOST_CELLS);
  return [...groupBy(firsts, "size")].map(([size, group]) => {
    group.sort((a, b) => a.group.localeCompare(b.group));
    const cells = group.map(({ form }) => formCell(form, shown.get(form)));
    return mapPanel(size ? `${size} ${group[0].set.scale}` : "Problems", "", "flowing", cells);
  });
}

function drawMap(run, items) {
  const { layout, rarer } = run.set;
  const shown = groupBy(items, "form");
  // Cells keep their places under a filter, unless there are too many for all to have one.
  const every = groupBy(run.items, "form");
  const firsts = [...(every.size > MOST_CELLS ? shown : every).values()].map((group) => group[0]);
  const [title, note] = {
    forms: ["The 256 forms", "Columns give the moods of the two premises, and rows that of the third statement. " +
      "A: all are. E: none are. I: some are. O: some are not."],
    cells: ["The problems", "A cell is one problem."],
  }[layout];
  const cut = firsts.length > MOST_CELLS ? ` Only the first ${MOST_CELLS} have a cell; the list has them all.` : "";
  byId("map-title").textContent = title;
  byId("clash-key").textContent = `The true answer is “${rarer}”`;
  byId("clash-key").parentElement.hidden = !rarer;
  byId("map-note").textContent = `${note} Each cell is shared among its items. Choose one to open them.${cut}`;
  replace(byId("map"), layout === "forms" ? figurePanels(shown) : listPanels(shown, firsts));
}
