// Unpacks one run, as packing.py packed it.

const UNSCORED_NAMES = { unreadable: "Unreadable", missing: "Missing" };
const OUTCOME_NAMES = {
  right_explained: "Right, and explained",
  right_unexplained: "Right, for a wrong reason",
  wrong_explained: "Wrong, though explained",
  wrong_unexplained: "Wrong",
  ...UNSCORED_NAMES,
};
/** Where no reason is asked for, none is wrong. */
const DECISION_NAMES = { right_unexplained: "Right", wrong_unexplained: "Wrong", ...UNSCORED_NAMES };

async function readBlock(id) {
  const { readable, writable } = new DecompressionStream("deflate");
  const [reader, writer] = [readable.getReader(), writable.getWriter()];
  const encoded = atob(byId(id).textContent);
  writer.write(new Uint8Array(encoded.length).map((_, place) => encoded.charCodeAt(place)));
  writer.close();
  const decoder = new TextDecoder();
  let text = "";
  for (let piece; (piece = (await reader.read()).value); ) text += decoder.decode(piece, { stream: true });
  return JSON.parse(text);
}

function rowsOf(columns) {
  const fields = Object.entries(columns);
  return (fields[0]?.[1] ?? []).map((_, place) => Object.fromEntries(fields.map(([name, values]) => [name, values[place]])));
}

/** A text with the item's terms back in place of their marks. */
function spelled(item, text) {
  return text?.replace(/[\x80-\x9f]/g, (mark) => item.terms[mark.charCodeAt(0) - 0x80]);
}

async function loadRun(about) {
  const [set, replies] = await Promise.all([about.items, `data-run-${PAGE.runs.indexOf(about)}`].map(readBlock));
  set.outcomes = set.explained ? OUTCOME_NAMES : DECISION_NAMES;
  set.explanations = rowsOf(set.explanations);
  const run = { about, set, explanations: rowsOf(replies.explanations) };
  const tries = [];
  for (const attempt of rowsOf(replies.attempts)) {
    if (attempt.round === 0) tries.push([]);
    tries.at(-1).push(attempt);
  }
  run.items = rowsOf(set.items).map((item, place) => {
    const attempts = tries[place];
    const { outcome, fault, kind } = attempts[0];
    return { ...item, run, set, attempts, outcome, fault, kind };
  });
  return run;
}

function formName({ form, nickname }) {
  return clipped(form, 80) + (nickname ? ` (${nickname})` : "");
}

function plainStatements(item) {
  return item.statements.map((wording) => worded(wording, item.terms).join(""));
}

function questionOf(item) {
  return item.ownWords ? spelled(item, item.text) : plainStatements(item).join(" ");
}

/** What further tries made of an item whose first was wrong. */
function afterFeedback({ attempts }) {
  const { round, outcome, fault } = attempts.at(-1);
  if (!round) return undefined;
  if (outcome === "missing") return `Round ${round} is missing`;
  return fault ? "Still wrong after feedback" : `Put right in round ${round}`;
}
