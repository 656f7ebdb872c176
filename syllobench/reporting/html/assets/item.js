// The dialog that shows one item, and steps through a list of them.

const FIRST_CHARACTERS = 20000;
const SHORT_REASON = 260;
const SEARCHED = "#item-title, .tags span, .statements, .verdict code, .reason, pre:not(.prompt, .opening)";
let browsing = { items: [], place: 0 };

/** Laying out a megabyte of text takes seconds, so a long one stops soon after its start, or its first hit. */
function rawText(title, name, text, open) {
  const shown = FIRST_CHARACTERS + (hitsIn(text)[0]?.[1] ?? 0);
  const block = html("pre", { class: name, tabindex: 0, dir: "auto" }, text.slice(0, shown));
  const showAll = (event) => {
    block.append(text.slice(shown));
    block.focus();
    event.target.remove();
  };
  return html(
    "details",
    open ? { open: "" } : {},
    html("summary", {}, title, !text && " (empty)"),
    block,
    text.length > shown && button({}, showAll, `Show all ${counted(text.length)} characters`),
  );
}

function verdictView(item, { outcome, fault, kind, reason }) {
  const praise = item.set.explained ? "The decision and the explanation are both correct." : "The decision is correct.";
  const words = clipped(spelled(item, reason) ?? praise, FIRST_CHARACTERS);
  const cut = words.length > SHORT_REASON && !holdsHit(words);
  const paragraph = html("p", { class: cut ? "reason cut" : "reason" }, words);
  const showAll = (event) => {
    paragraph.classList.remove("cut");
    event.target.remove();
  };
  return html(
    "div",
    { class: "verdict" },
    html("p", {}, outcomeTag(item.set, outcome), fault && html("code", {}, fault, kind && `: ${kind}`)),
    paragraph,
    cut && button({ class: "fold" }, showAll, "The whole reason"),
  );
}

function shownViews(item, shown) {
  const mixed = new Set(shown.map(({ kind }) => kind)).size > 1;
  return shown.map((one, place) => [
    mixed && one.kind !== shown[place - 1]?.kind && html("h4", {}, `Its ${one.kind}`),
    html("div", { class: "explanation" }, explanationView(item, one)),
  ]);
}

function claimedView(item, attempt) {
  const shown = (attempt.claims ?? []).map((place) => item.run.explanations[place]);
  // No step of such a trace is at fault, so the verdict names none.
  if (attempt.fault === "no_clash") shown[0] = { ...shown[0], unfinished: true };
  const claims = shownViews(item, shown);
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
    shownViews(item, item.correct.map((place) => item.set.explanations[place])),
  );
}

function attemptView(item, attempt, round) {
  const raw = (title, name, text, open) => typeof text === "string" && rawText(title, name, spelled(item, text), open);
  return html(
    "div",
    { class: "attempt" },
    round > 0 && [html("h3", {}, `Feedback round ${round}`), raw("Feedback", "feedback", attempt.feedback, true)],
    verdictView(item, attempt),
    !(round && attempt.outcome === "missing") &&
      html("div", { class: "beside" }, claimedView(item, attempt), correctView(item)),
    attempt.reasoning && raw("Reasoning", "reasoning", attempt.reasoning, false),
    raw("Raw reply", "reply", attempt.text, true),
  );
}

/** The statements as they were asked. One in other words also has its plain form, which the verifier quotes. */
function questionView(item) {
  const [text, plain] = [spelled(item, item.text), plainStatements(item)];
  const lines = text.split("\n");
  const asked = item.ownWords ? plain.map((_, place) => lines[place]?.match(/^\d+\. (.*)/)?.[1]) : plain;
  const written = (words) => html("p", { class: "statements written", dir: "auto", tabindex: 0 }, words);
  if (!asked.length || !asked.every(Boolean)) return written(text);

  const rows = item.statements.map((wording, place) => {
    const coloured = sentence(item, wording);
    const words = asked[place] === plain[place] ? coloured : [asked[place], " ", html("small", {}, coloured)];
    const last = item.set.concludes && place === plain.length - 1;
    return [html("li", last ? { class: "conclusion" } : {}, words), " "];
  });
  const rest = item.ownWords && lines.slice(plain.length).join("\n").trim();
  return [
    html("ol", rows.length > 6 ? { class: "statements many", tabindex: 0 } : { class: "statements" }, rows),
    rest && written(rest),
  ];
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

/** To the first hit of the search or else, in a long explanation, to its fault. */
function scrollToPoint(dialog) {
  dialog.scrollTop = 0;
  for (const list of dialog.querySelectorAll(".entries:not(.gist):has(.faulty)")) {
    list.scrollTop = list.querySelector(".faulty").offsetTop - list.clientHeight / 3;
  }
  for (const folded of dialog.querySelectorAll("details:has(mark)")) folded.open = true;
  const hit = dialog.querySelector("#item-body mark");
  (hit ?? dialog.querySelector(".attempt:first-of-type .entries[tabindex] .faulty"))?.scrollIntoView({ block: "nearest" });
}

function openItem(item, items) {
  const [dialog, shownBefore] = [byId("item"), browsing.items[browsing.place]];
  browsing = { items, place: items.indexOf(item) };
  byId("position").textContent = `${counted(browsing.place + 1)} of ${counted(items.length)}`;
  byId("previous").disabled = byId("next").disabled = items.length === 1;
  if (dialog.open && item === shownBefore) return;

  const { model, condition, name } = item.run.about;
  const varied = item.variation === "plain" ? {} : { variation: item.variation };
  const tags = Object.entries({ ...varied, ...item.tags }).map(([tag, value]) => clipped(`${tag}: ${value}`, 120));
  replace(byId("item-title"), clipped(item.id, 200), item.nickname && html("small", {}, item.nickname));
  replace(
    byId("item-run"),
    html("b", {}, model),
    condition && html("span", { class: "condition" }, condition),
    html("span", {}, `Run ${name}`),
  );
  replace(
    byId("item-body"),
    html("p", { class: "legend tags" }, tags.map((tag) => html("span", {}, tag))),
    questionView(item),
    item.attempts.map((attempt, round) => attemptView(item, attempt, round)),
    sentViews(item),
  );
  for (const text of dialog.querySelectorAll(SEARCHED)) markHits(text);
  if (!dialog.open) dialog.showModal();
  scrollToPoint(dialog);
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
