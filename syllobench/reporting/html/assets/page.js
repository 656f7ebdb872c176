// The theme, the link to the items, and tables that are larger than their place.

byId("theme").addEventListener("click", () => {
  const root = document.documentElement.dataset;
  const dark = root.theme ? root.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.theme = dark ? "light" : "dark";
});

// The address belongs to the explorer, so this link only scrolls.
document.querySelector('a[href="#explorer"]').addEventListener("click", (event) => {
  event.preventDefault();
  byId("explorer").scrollIntoView();
  byId("explorer").focus({ preventScroll: true });
});

// A table that is wider than its place takes the first of these shapes that fits, so that no column is out of sight.
const SHAPES = ["plain", "wrapped", "dropped", "tiered", "tiered dropped", "tiered dropped labelled"];

function fit(box) {
  const table = box.querySelector("table");
  const names = [...table.tHead.rows[0].cells].map((cell) => cell.textContent);
  table.style.setProperty("--columns", table.querySelectorAll("tbody:first-of-type tr:first-child td").length);
  for (const shape of SHAPES) {
    table.dataset.shape = shape;
    if (box.scrollWidth <= box.clientWidth) break;
  }
  if (table.dataset.shape !== SHAPES.at(-1)) return;
  for (const cell of table.querySelectorAll("td")) cell.dataset.label = names[cell.cellIndex];
}

// It watches an empty strip as wide as the table's place, since fitting a table changes the height of the place itself.
const places = new ResizeObserver((changes) => changes.forEach(({ target }) => fit(target.parentElement)));
for (const box of document.querySelectorAll(".table")) places.observe(box.appendChild(html("div")));
