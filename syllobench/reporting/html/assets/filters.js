// What a run's items can be filtered by, and the boxes that choose it.

const MOST_CHOICES = 200;
const AFTER_FEEDBACK = { mended: "Put right by feedback", unmended: "Still wrong after feedback" };

function afterFeedback({ attempts }) {
  if (attempts.length > 1) return attempts.at(-1).outcome === "right_explained" ? "mended" : "unmended";
}

/** The first three are always there. The others appear when they would tell some items from the rest. */
function filtersOf({ items, set }) {
  const tags = new Set(items.flatMap((item) => Object.keys(item.tags)));
  const filters = [
    { key: "outcome", title: "Outcome", of: (item) => item.outcome, names: set.outcomes, fewest: 0 },
    { key: "surface", title: "Surface", of: (item) => item.surface, fewest: 0 },
    { key: "fault", title: "Fault", of: (item) => item.fault, fewest: 0 },
    { key: "feedback", title: "Feedback", of: afterFeedback, names: AFTER_FEEDBACK, fewest: 1 },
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

function choiceBox({ key, title, names, groups }) {
  const values = names ? Object.keys(names).filter((value) => groups.has(value)) : inOrder(groups.keys());
  const options = values.map((value) =>
    html("option", { value }, `${names?.[value] ?? clipped(value, 40)} (${counted(groups.get(value).length)})`),
  );
  const select = html("select", { id: key, autocomplete: "off" }, html("option", { value: "" }, "Any"), options);
  select.addEventListener("change", () => go({ [key]: select.value }));
  return html("label", {}, html("span", {}, title), select);
}

const folded = (text) => text.normalize("NFKC").toLowerCase().replace(/\s+/g, " ");

function searchable(item) {
  const { id, attempts, tags } = item;
  const said = attempts.flatMap((one) => [one.text, one.reasoning, one.reason, one.fault, one.feedback]);
  const texts = [id, formName(item), questionOf(item), ...Object.values(tags), ...said.map((text) => spelled(item, text))];
  return folded(texts.join(" \0 "));
}

/** A choice that the run does not have is ignored, and its box reads "Any". */
function filtered(run) {
  const chosen = run.filters.filter(({ key, groups }) => groups.has(state[key]));
  for (const filter of run.filters) byId(filter.key).value = chosen.includes(filter) ? state[filter.key] : "";
  const sought = folded(state.search ?? "").trim();
  const found = (item) => !sought || (item.searchable ??= searchable(item)).includes(sought);
  return run.items.filter((item) => chosen.every(({ key, of }) => of(item) === state[key]) && found(item));
}
