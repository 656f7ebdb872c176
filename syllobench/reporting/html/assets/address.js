// The address holds all that the explorer shows, as #run=NAME&outcome=...&item=ID.
// Opening an item is a step in the history, so Back closes it. Any other change replaces the current step.

let state = {};
let goingBack = false;

function addressOf(fields) {
  return `#${new URLSearchParams(Object.entries(fields).filter(([, value]) => value))}`;
}

/** Closing an item goes back, which takes a moment. What the reader does meanwhile is recorded after it. */
function record() {
  if (goingBack) return;
  const itemWasOpen = Boolean(history.state?.item);
  if (itemWasOpen && !state.item) {
    goingBack = true;
    history.back();
    return;
  }
  if (!itemWasOpen) history.replaceState({}, "", addressOf({ ...state, item: "", cell: "" }));
  if (state.item) history[itemWasOpen ? "replaceState" : "pushState"]({ item: true }, "", addressOf(state));
}

/** Browsers limit how often the address may change, so a key that is held down is recorded when it is let go. */
function go(changes, { held = false } = {}) {
  state = { ...state, run: wantedRun().name, ...changes };
  showState();
  if (!held) record();
}

async function followAddress() {
  if (!goingBack) state = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  // An address that was pasted has no step before its item yet.
  const pasted = Boolean(state.item) && !history.state && !goingBack;
  const unrecorded = goingBack || pasted;
  goingBack = false;
  await showState({ pasted });
  // Only now, since a step remembers how far the page was scrolled.
  if (unrecorded) record();
}

addEventListener("popstate", followAddress);
