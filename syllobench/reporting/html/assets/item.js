// The dialog that shows one item, and steps through a list of them.

const FIRST_CHARACTERS = 20000;
const SHORT_REASON = 260;
let browsing = { items: [], place: 0 };

/** Laying out a megabyte of text takes seconds, so the end of a long one waits to be asked for. */
function rawText(title, name, text, open) {
  const block = html("pre", { class: name, tabindex: 0, dir: "auto" }, text.slice(0, FIRST_CHARACTERS));
  const showAll = (event) => {
    block.textContent = text;
    block.focus();
    event.target.remove();
  };
  return html(
    "details",
    open ? { open: "" } : {},
    html("summary", {}, title, !text && " (empty)"),
    block,
    text.length > FIRST_CHARACTERS && button({}, showAll, `Show all ${counted(text.length)} characters`),
  );
}

function verdictView(item, { outcome, fault, reason }) {
  const praise = item.set.explained ? "The decision and the explanation are both correct." : "The decision is correct.";
  const words = clipped(spelled(item, reason) ?? praise, FIRST_CHARACTERS);
  const paragraph = html("p", { class: words.length > SHORT_REASON ? "reason cut" : "reason" }, words);
  const showAll = (event) => {
    paragraph.classList.remove("cut");
    event.target.remove();
  };
  return html(
    "div",
    { class: "verdict" },
    html("p", {}, outcomeTag(item.set, outcome), fault && html("code", {}, fault)),
    paragraph,
    words.length > SHORT_REASON && button({ class: "fold" }, showAll, "The whole reason"),
  );
}

function shownViews(item, places, explanations) {
  const shown = places.map((place) => explanations[place]);
  const mixed = new Set(shown.map(({ kind }) => kind)).size > 1;
  return shown.map((one, place) => [
    mixed && one.kind !== shown[place - 1]?.kind && html("h4", {}, `Its ${one.kind}`),
    html("div", { class: "explanation" }, explanationView(item, one)),
  ]);
}

function claimedView(item, attempt) {
  const claims = shownViews(item, attempt.claims ?? [], item.run.explanations);
  const unread = item.set.explained ? "No explanation could be read." : !attempt.decision && "No decision could be read.";
  const nothing = attempt.outcome === "missing" ? "There is no reply." : unread;
  return html(
    "section",
    { class: "claimed" },
    html("h3", {}, "The model claimed", attempt.decision && html("b", {}, spelled(item, attempt.decision))),
    claims.length ? claims : nothing && html("p", { class: "quiet" }, nothing),
  );
}

function correctView(item) {
  return html(
    "section",
    { class: "correct" },
    html("h3", {}, "A correct answer", html("b", {}, spelled(item, item.answer))),
    shownViews(item, item.correct, item.set.explanations),
  );
}

function attemptView(item, attempt, round) {
  const raw = (title, name, text, open) => typeof text === "string" && rawText(title, name, spelled(item, text), open);
  return html(
    "div",
    { class: "attempt" },
    round > 0 && [html("h3", {}, `Feedback round ${round}`), raw("Feedback", "feedback", attempt.feedback, true)],
    verdictView(item, attempt),
    html("div", { class: "beside" }, claimedView(item, attempt), correctView(item)),
    attempt.reasoning && raw("Reasoning", "reasoning", attempt.reasoning, false),
    raw("Raw reply", "reply", attempt.text, true),
  );
}

function questionView(item) {
  if (item.ownWords) return html("p", { class: "statements written", dir: "auto", tabindex: 0 }, questionOf(item));
  const statements = item.statements.map((wording) => html("li", {}, sentence(item, wording)));
  return html("ol", statements.length > 6 ? { class: "statements many", tabindex: 0 } : { class: "statements" }, statements);
}

function sentViews(item) {
  const parts = groupBy(item.set.opening, ([role]) => role === "system");
  const turns = parts.get(false) ?? [];
  const examples = turns.map(([role, text], place) =>
    rawText(`Example ${Math.floor(place / 2) + 1}, as the ${role}`, "opening", text, role !== "user"),
  );
  return [
    parts.get(true)?.map(([, text]) => rawText("System message", "opening", text, false)),
    turns.length > 0 && html("details", {}, html("summary", {}, `Worked examples (${turns.length / 2})`), examples),
    rawText("Prompt", "prompt", item.set.template.split("{statements}").join(spelled(item, item.text)), false),
  ];
}

function openItem(item, items) {
  const [dialog, shownBefore] = [byId("item"), browsing.items[browsing.place]];
  browsing = { items, place: items.indexOf(item) };
  byId("position").textContent = `${counted(browsing.place + 1)} of ${counted(items.length)}`;
  byId("previous").disabled = byId("next").disabled = items.length === 1;
  if (dialog.open && item === shownBefore) return;

  const { model, condition, name, settings } = item.run.about;
  const tags = Object.entries(item.tags).map(([tag, value]) => clipped(`${tag}: ${value}`, 120));
  replace(byId("item-title"), clipped(item.id, 200), item.nickname && html("small", {}, item.nickname));
  replace(
    byId("item-run"),
    html("b", {}, model),
    condition && html("span", { class: "condition" }, condition),
    html("span", {}, `Run ${name}`),
  );
  replace(
    byId("item-body"),
    html("p", { class: "legend" }, settings && html("code", {}, settings), tags.map((tag) => html("span", {}, tag))),
    questionView(item),
    item.attempts.map((attempt, round) => attemptView(item, attempt, round)),
    sentViews(item),
  );
  if (!dialog.open) dialog.showModal();
  dialog.scrollTop = 0;
  for (const list of dialog.querySelectorAll(".entries:not(.gist):has(.faulty)")) {
    list.scrollTop = list.querySelector(".faulty").offsetTop - list.clientHeight / 3;
  }
  dialog.querySelector(".attempt:first-of-type .entries[tabindex] .faulty")?.scrollIntoView({ block: "nearest" });
  // Stepping with the keys can remove the element that had the focus.
  if (!dialog.contains(document.activeElement)) byId("close").focus();
}

function stepItem(by, held) {
  const { items, place } = browsing;
  go({ item: items[(place + by + items.length) % items.length].id }, { held });
}

const closeItem = () => go({ item: "", cell: "" });
const STEP_KEYS = { ArrowLeft: -1, ArrowRight: 1 };
let pressedOutside = false;

byId("previous").addEventListener("click", () => stepItem(-1));
byId("next").addEventListener("click", () => stepItem(1));
byId("close").addEventListener("click", closeItem);
byId("item").addEventListener("cancel", closeItem);
// A selection that is dragged out of the dialog ends in a click on the backdrop, but does not begin there.
byId("item").addEventListener("pointerdown", (event) => {
  const { left, right, top, bottom } = byId("item").getBoundingClientRect();
  pressedOutside = event.x < left || event.x > right || event.y < top || event.y > bottom;
});
byId("item").addEventListener("click", (event) => pressedOutside && event.target === byId("item") && closeItem());
byId("item").addEventListener("keydown", (event) => {
  const by = STEP_KEYS[event.key];
  if (by && !event.altKey && !event.shiftKey && !event.metaKey) stepItem(by, event.repeat);
});
byId("item").addEventListener("keyup", (event) => STEP_KEYS[event.key] && !event.altKey && !event.metaKey && record());
