// The theme, links within the page, and tables that are larger than their place.

byId("theme").addEventListener("click", () => {
  const root = document.documentElement.dataset;
  const dark = root.theme ? root.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.theme = dark ? "light" : "dark";
});

// The address belongs to the explorer, so these only scroll.
for (const link of document.querySelectorAll('a[href^="#"]')) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    const target = byId(link.hash.slice(1));
    target.scrollIntoView();
    target.focus({ preventScroll: true });
  });
}

// Phones hide their scroll bars.
const overflowing = new ResizeObserver((changes) => {
  for (const { target } of changes) {
    const more = [
      target.scrollWidth > target.clientWidth + 1 && "columns →",
      target.scrollHeight > target.clientHeight + 1 && "rows ↓",
    ];
    target.parentElement.dataset.more = more.filter(Boolean).join(" and ");
  }
});
for (const box of document.querySelectorAll(".table > .scroll")) overflowing.observe(box);
