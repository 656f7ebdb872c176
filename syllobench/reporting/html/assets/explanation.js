// Shows an explanation: circles where they can be true, and its entries in words.
// An entry is [wording, terms, relation, cites, depth].

const ENTRY_STEP = 200;
const FEW_ENTRIES = 60;
const MOST_INDENTS = 12;
const depthOf = (entry) => entry?.[4] ?? 0;

/** For each entry, the place of the next one that does not stand under it. */
function branchEnds(entries) {
  const ends = [];
  const open = [];
  entries.forEach((entry, place) => {
    while (open.length && depthOf(entries[open.at(-1)]) >= depthOf(entry)) ends[open.pop()] = place;
    open.push(place);
  });
  for (const place of open) ends[place] = entries.length;
  return ends;
}

function entryRow(item, entry, layout, { statements = [], mark, palette }) {
  const [wording, terms, , cites] = entry;
  const cited = statements[cites - 1];
  return html(
    "li",
    mark ? { class: mark } : {},
    layout === "pairs" ? pairEntry(item, entry, palette) : html("span", {}, sentence(item, wording, terms)),
    mark && html("em", {}, mark === "faulty" ? "✗ at fault" : "involved"),
    cited && html("q", { class: "cited" }, sentence(item, cited)),
  );
}

/**
 * The rows are a flat list, however deep they stand, and only those near the fault are built.
 * In a long explanation, the branches that do not lead to the fault start folded.
 */
function entryList(item, { entries, marked, about, gist, unfinished }, layout) {
  const list = html("ol", { class: `entries ${layout}`, ...(entries.length > 4 && { tabindex: 0 }) });
  const [ends, faults] = [branchEnds(entries), new Set(marked)];
  const fault = marked[0] ?? (unfinished ? entries.length - 1 : 0);
  const isFolded = ends.map((end, place) => entries.length > FEW_ENTRIES && !(place <= fault && fault <= end));
  let [rowsBefore, rowsAfter] = [ENTRY_STEP / 2, ENTRY_STEP];

  function redraw(change, place) {
    const top = () => list.querySelector(`[data-place="${place}"]`)?.offsetTop;
    const offset = top() - list.scrollTop;
    change();
    draw();
    list.scrollTop = top() - offset;
    (list.querySelector(`[data-place="${place}"] > button`) ?? list).focus({ preventScroll: true });
  }

  function row(place, margin) {
    const mark = faults.has(place) && (gist.length ? "involved" : "faulty");
    const element = entryRow(item, entries[place], layout, { statements: about ?? item.statements, mark });
    const [under, indent] = [ends[place] - place - 1, Math.max(depthOf(entries[place]) - margin, 0)];
    element.dataset.place = place;
    element.style.setProperty("--indent", Math.min(indent, MOST_INDENTS));
    if (!under) return element;
    const toggle = () => redraw(() => (isFolded[place] = !isFolded[place]), place);
    const words = `${counted(under)} ${under > 1 ? "steps" : "step"}`;
    element.append(button({ class: "fold", "aria-expanded": !isFolded[place] }, toggle, words));
    return element;
  }

  function draw() {
    const unfolded = [];
    for (let place = 0; place < entries.length; place = isFolded[place] ? ends[place] : place + 1) unfolded.push(place);
    const centre = unfolded.findLastIndex((place) => place <= fault);
    const [start, end] = [Math.max(0, centre - rowsBefore), Math.min(unfolded.length, centre + rowsAfter)];
    const places = unfolded.slice(start, end);
    // However deep the fault lies, the steps around it keep their indents.
    const margin = Math.max(depthOf(entries[fault]) - MOST_INDENTS + 4, 0);
    const more = (count, words, change, place) =>
      count > 0 && html("li", {}, button({}, () => redraw(change, place), `${counted(count)} ${words}`));
    replace(
      list,
      more(start, "earlier", () => (rowsBefore += 2 * ENTRY_STEP), places[0]),
      places.map((place) => row(place, margin)),
      more(unfolded.length - end, "more", () => (rowsAfter += 2 * ENTRY_STEP), places.at(-1)),
      unfinished && html("li", { class: "faulty" }, "The trace ends here, with no clash", html("em", {}, "✗ at fault")),
    );
  }

  draw();
  return list;
}

function explanationView(item, explanation) {
  const { kind, entries, gist, circles, remark, aside } = explanation;
  const layout = !entries[0]?.[2] ? kind : circles ? "links" : "pairs";
  const whole = entries.length > 0 && entryList(item, explanation, layout);
  const named = [...new Set(gist.flatMap(([, terms]) => terms))];
  const style = { mark: "faulty", palette: named.length <= 3 ? named : undefined };
  const leading = gist.map((entry) => entryRow(item, entry, layout, style));
  return [
    aside && html("p", { class: "quiet" }, clipped(spelled(item, aside), 2000)),
    remark && html("p", { class: "quiet" }, remark),
    circles && wholePicture(item, circles),
    gist.length > 0 && html("ol", { class: `entries gist ${layout}` }, leading),
    gist.length ? html("details", {}, html("summary", {}, `All ${counted(entries.length)} entries`), whole) : whole,
  ];
}
