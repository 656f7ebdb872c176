// What a run's items can be filtered by, and the boxes that choose it.

const MOST_CHOICES = 200;
const NOT_FILTERS = ["run", "search", "item", "cell"];

/** A filter appears when it has its `fewest` values: most only when they would tell some items from the rest. */
function filtersOf({ items, set }) {
  const tags = new Set(items.flatMap((item) => Object.keys(item.tags)));
  const filters = [
    { key: "variation", title: "Variation", of: (item) => item.variation, fewest: 2 },
    { key: "outcome", title: "Outcome", of: (item) => item.outcome, names: set.outcomes, fewest: 0 },
    { key: "surface", title: "Surface", of: (item) => item.surface, fewest: 0 },
    { key: "fault", title: "Fault", of: (item) => item.fault, fewest: 0 },
    { key: "kind", title: "Kind of fault", of: (item) => item.kind, fewest: 1 },
    { key: "feedback", title: "Feedback", of: afterFeedback, fewest: 1 },
    { key: "answer", title: "True answer", of: (item) => item.group, fewest: 2 },
    ...[...tags].map((tag) => ({
      key: `tag-${tag}`,
      title: tag === set.scale?.[0] ? `Size (${tag})` : clipped(tag, 40),
      of: (item) => item.tags[tag],
      fewest: items.every((item) => tag in item.tags) ? 2 : 1,
    })),
  ];
  for (const filter of filters) {
    filter.groups = groupBy(items.filter(filter.of), filter.of);
  }
  return filters.filter(({ groups, fewest }) => fewest <= groups.size && groups.size <= MOST_CHOICES);
}

const valueName = ({ names }, value) => names?.[value] ?? clipped(value, 200);

function choiceBox(filter) {
  const { key, title, names, groups } = filter;
  const values = names ? Object.keys(names).filter((value) => groups.has(value)) : inOrder(groups.keys());
  const options = values.map((value) =>
    html("option", { value }, `${valueName(filter, value)} (${counted(groups.get(value).length)})`),
  );
  const select = html("select", { id: key, autocomplete: "off" }, html("option", { value: "" }, "Any"), options);
  select.addEventListener("change", () => go({ [key]: select.value }));
  return html("label", {}, html("span", {}, title), select);
}

/** The choices in the address that the run does not offer, as pairs of key and value. */
function lackedBy({ filters }) {
  const offered = (key, value) => filters.some((filter) => filter.key === key && filter.groups.has(value));
  return Object.entries(state).filter(([key, value]) => value && !NOT_FILTERS.includes(key) && !offered(key, value));
}

const chosenOf = ({ filters }) => filters.filter(({ key }) => state[key]);

function filtered(run) {
  const chosen = chosenOf(run);
  return searched(run.items.filter((item) => chosen.every(({ key, of }) => of(item) === state[key])));
}

/** Sets the boxes, and says each choice in full, since a box on a phone may be narrower than its value. */
function showChoices(run) {
  for (const { key } of run.filters) byId(key).value = state[key] ?? "";
  const chips = chosenOf(run).map((filter) => {
    const words = `${filter.title}: ${valueName(filter, state[filter.key])}`;
    return button({ "aria-label": `Remove ${words}` }, () => go({ [filter.key]: "" }), words);
  });
  replace(byId("chosen"), chips);
}
