// The dialog that shows one item, and steps through a list of them.

const FIRST_CHARACTERS = 20000;
let browsing = { items: [], place: 0 };

function statementsOf(item) {
  return item.statements.map((wording) => worded(wording, item.terms).join(""));
}

/** Laying out a megabyte of text takes seconds, so the end of a long one waits to be asked for. */
function rawText(title, name, text, open) {
  const block = html("pre", { class: name, tabindex: 0 }, text.slice(0, FIRST_CHARACTERS));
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
    text.length > FIRST_CHARACTERS && button({}, showAll, `Show all ${text.length.toLocaleString("en")} characters`),
  );
}

function verdictView({ outcome, fault, reason }) {
  return html(
    "div",
    { class: `verdict ${outcome}` },
    html("p", {}, outcomeTag(outcome), fault && html("code", {}, fault)),
    html("p", { class: "reason" }, clipped(reason ?? "The decision and the explanation are both correct.", 20000)),
  );
}

function shownViews(item, shown, explanations) {
  const kinds = new Set(shown.map(([place]) => explanations[place].kind));
  return shown.map(([place, aside]) => [
    kinds.size > 1 && html("h4", {}, `Its ${explanations[place].kind}`),
    aside && html("p", { class: "quiet" }, clipped(aside, 2000)),
    explanationView(item, explanations[place]),
  ]);
}

function claimedView(item, attempt) {
  const claims = shownViews(item, attempt.claims ?? [], item.run.explanations);
  const nothing = attempt.outcome === "missing" ? "There is no reply." : "No explanation could be read.";
  return html(
    "section",
    { class: "claimed" },
    html("h3", {}, "The model claimed", attempt.decision && html("b", {}, attempt.decision)),
    claims.length ? claims : html("p", { class: "quiet" }, nothing),
  );
}

function correctView(item) {
  return html(
    "section",
    { class: "correct" },
    html("h3", {}, "A correct answer", html("b", {}, item.answer)),
    shownViews(item, item.correct, item.set.explanations),
  );
}

function attemptView(item, attempt, round) {
  return html(
    "div",
    { class: "attempt" },
    round > 0 && [html("h3", {}, `Feedback round ${round}`), rawText("Feedback", "feedback", attempt.feedback, true)],
    verdictView(attempt),
    html("div", { class: "beside" }, claimedView(item, attempt), correctView(item)),
    attempt.reasoning && rawText("Reasoning", "reasoning", attempt.reasoning, false),
    "text" in attempt && rawText("Raw reply", "reply", attempt.text, true),
  );
}

function openItem(items, place) {
  browsing = { items, place };
  const item = items[place];
  const statements = item.statements.map((wording) =>
    html("li", {}, wording.split(/\{(\d+)\}/).map((piece, place) => (place % 2 ? termChip(item, Number(piece)) : piece))),
  );
  replace(byId("item-title"), clipped(item.id, 200), html("small", {}, item.run.model));
  byId("position").textContent = `${place + 1} of ${items.length}`;
  byId("previous").disabled = byId("next").disabled = items.length === 1;
  replace(
    byId("item-body"),
    html("ol", statements.length > 6 ? { class: "statements many", tabindex: 0 } : { class: "statements" }, statements),
    item.attempts.map((attempt, round) => attemptView(item, attempt, round)),
    item.set.opening.map(([role, text]) => rawText(`Sent first, as the ${role}`, "opening", text, false)),
    rawText("Prompt", "prompt", item.set.template.split("{statements}").join(item.text), false),
  );
  if (!byId("item").open) byId("item").showModal();
  byId("item").scrollTop = 0;
  for (const list of document.querySelectorAll(".entries:has(.faulty)")) {
    list.scrollTop = list.querySelector(".faulty").offsetTop - list.clientHeight / 3;
  }
  // Stepping with the keys can remove the element that had the focus.
  if (!byId("item").contains(document.activeElement)) byId("close").focus();
}

function stepItem(by) {
  const { items, place } = browsing;
  openItem(items, (place + by + items.length) % items.length);
}

byId("previous").addEventListener("click", () => stepItem(-1));
byId("next").addEventListener("click", () => stepItem(1));
byId("close").addEventListener("click", () => byId("item").close());
byId("item").addEventListener("click", (event) => event.target === byId("item") && byId("item").close());
byId("item").addEventListener("keydown", (event) => {
  const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (by && !event.altKey && !event.shiftKey && !event.metaKey) stepItem(by);
});
